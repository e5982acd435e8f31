// The last of 200 iterations leaves a read pending.
// RUN: %repairs race
KERNEL(64) {
  __shared__ int slots[64];
  int sum = 0;
  for (int k = 0; k < 200; ++k) {
    slots[threadIdx.x] = in[k + threadIdx.x];
    __syncthreads();
    sum += slots[threadIdx.x ^ 32];
    if (k < 199) __syncthreads();
  }
  NEEDED(__syncthreads();)
  slots[threadIdx.x] = sum;
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x ^ 33];
}
