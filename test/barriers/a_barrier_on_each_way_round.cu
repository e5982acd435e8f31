// No one barrier is in every round of the outer loop, but some barrier is, so nobody waits for a flag there.
// RUN: %repairs race
KERNEL(64) {
  __shared__ int state[2];
  int &ticket = state[0], &done = state[1];
  int sum = 0;
  if (threadIdx.x == 0) ticket = atomicAdd(scratch, 1);
  __syncthreads();
  while (ticket < 4) {
    if (ticket & 1) {
      __syncthreads();
      if (threadIdx.x == 0) ticket = atomicAdd(scratch, 1);
      __syncthreads();
      continue;
    }
    if (threadIdx.x == 0) done = 0;
    __syncthreads();
    while (!done) {
      sum += in[threadIdx.x];
      NEEDED(__syncthreads();)
      if (threadIdx.x == 0) done = atomicExch(out + 64, 1);
      __syncthreads();
    }
    __syncthreads();
    if (threadIdx.x == 0) ticket = atomicAdd(scratch, 1);
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}
