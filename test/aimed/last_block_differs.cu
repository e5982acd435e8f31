// Only the last block reads other threads' slots.
// RUN: %repairs race --grid=3
KERNEL(64) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  slots[t] = in[t];
  NEEDED(__syncthreads();)
  out[blockIdx.x * 64 + t] = slots[blockIdx.x + 1 == gridDim.x ? t ^ 32 : t];
}
