// Three hazards on three variables cross one point.
// RUN: %repairs race

KERNEL(64) {
  __shared__ int a[64], b[64], c[64];
  const int t = threadIdx.x;
  a[t] = in[t];
  b[t] = in[t + 64];
  c[t] = in[t + 128];
  NEEDED(__syncthreads();)
  out[t] = a[63 - t] + 2 * b[t ^ 32] + 3 * c[t / 2];
}
