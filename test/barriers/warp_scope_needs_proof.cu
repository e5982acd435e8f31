// The sampled arguments pair only lanes of one warp, but others pair different warps.
// RUN: %repairs race --n=128
// RUN: %repairs race --n=100 -DLATE

KERNEL(256) {
  __shared__ int slots[256];
  const int t = threadIdx.x;
#ifdef LATE
  int total = 0;
  for (int i = 0; i < n; ++i) {
    if (t <= i) slots[t] = in[i];
    NEEDED(__syncthreads();)
    if (t && t <= i) total += slots[t - 1];
    __syncthreads();
  }
  out[t] = total;
#else
  slots[t] = in[t];
  NEEDED(__syncthreads();)
  out[t] = slots[t ^ (n & 0xC1)];
#endif
}
