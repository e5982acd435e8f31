// Only the true end of the outer loop shows that nothing follows its last store.
// RUN: %repairs race --n=3

KERNEL(64) {
  __shared__ int halves[128];
  const int t = threadIdx.x;
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) __syncthreads();
    halves[(i & 1) * 64 + t] = in[t] + i;
  }
  NEEDED(__syncthreads();)
  out[t] = halves[63 - t];
}
