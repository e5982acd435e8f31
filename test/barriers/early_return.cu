// A whole warp and part of another leave before the exchange.
// RUN: %repairs race --n=45

KERNEL(96) {
  __shared__ int slots[96];
  const int t = threadIdx.x;
  if (t >= n) return;
  slots[t] = in[t];
  NEEDED(__syncthreads();)
  out[t] = slots[n - 1 - t];
}
