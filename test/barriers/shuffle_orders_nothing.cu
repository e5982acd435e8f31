// A shuffle makes the lanes meet, but publishes no store.
// RUN: %repairs race

KERNEL(32) {
  __shared__ int slots[32];
  slots[threadIdx.x] = in[threadIdx.x];
  const int first = __shfl_sync(~0U, in[32 + threadIdx.x], 0);
  NEEDED(__syncwarp();)
  out[threadIdx.x] = first + slots[31 - threadIdx.x];
}
