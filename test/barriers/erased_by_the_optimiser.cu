// Single-threaded reasoning would drop the first store and the second load.
// RUN: %repairs race -O3

KERNEL(64) {
  __shared__ int line[65];
  const int t = threadIdx.x, a = in[t], b = in[t + 64];
  line[t] = a;
  NEEDED(__syncthreads();)
  const int x = t < 63 ? line[t + 1] : 0;
  NEEDED(__syncthreads();)
  line[t] = b;
  NEEDED(__syncthreads();)
  const int y = t < 63 ? line[t + 1] : 0;
  out[t] = 1000 * x + y;
}
