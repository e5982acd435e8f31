// Atomics need no order among themselves, but do against the clearing and the reading.
// RUN: %repairs race

KERNEL(128) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  NEEDED(__syncthreads();)
  atomicAdd(&total, in[threadIdx.x]);
  NEEDED(__syncthreads();)
  out[threadIdx.x] = total;
}
