// The first level of the tree has work only when there are more tiles than half the block.
// RUN: %repairs race --n=65536

KERNEL(256) {
  __shared__ int sums[256];
  const int t = threadIdx.x, tiles = n / 256;
  sums[t] = in[t];
  NEEDED(__syncthreads();)
  for (int half = 128; half > 0; half /= 2) {
    if (t < half && t + half < tiles) sums[t] += sums[t + half];
    __syncthreads();
  }
  if (t == 0) *out = sums[0];
}
