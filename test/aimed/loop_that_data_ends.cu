// Sampled data ends the loop at once.
// RUN: %repairs race
KERNEL(64) {
  __shared__ int slots[64];
  for (int k = 0; k < n; ++k) {
    NEEDED(__syncthreads();)
    slots[threadIdx.x] = scratch[64 * k + threadIdx.x] + k;
    __syncthreads();
    if (__ballot_sync(~0U, slots[threadIdx.x ^ 32] != k)) break;
    out[threadIdx.x] = k;
  }
}
