// Most of these loaded indices are tried on a few slots only. The last still meets the load after the loop.
// RUN: %repairs race

KERNEL(128) {
  __shared__ unsigned char bins[256][128];
  const int t = threadIdx.x;
  for (int bin = 0; bin < 256; ++bin) bins[bin][t] = 0;
  for (int i = 0; i < 40; ++i) {
    ++bins[(in[t + i] | 254) & 255][t];
    if (i < 39) __syncthreads();
  }
  NEEDED(__syncthreads();)
  out[t] = bins[255][127 - t];
}
