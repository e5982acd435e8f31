// Most rounds' loaded indices are tried on a few slots only, but not those beside the one round that flushes.
// RUN: %repairs race

KERNEL(128) {
  __shared__ unsigned char bins[256][128];
  const int t = threadIdx.x;
  for (int bin = 0; bin < 256; ++bin) bins[bin][t] = 0;
  for (int i = 0; i < 16; ++i) {
    ++bins[(in[t + i] | 255 * (t & 1)) & 255][t];
    if (i != 12) continue;
    NEEDED(__syncthreads();)
    out[t] = bins[255][127 - t];
    __syncthreads();
  }
}
