// One tile is shared within warps and one across them. The two block barriers serve both.
// RUN: %repairs race

KERNEL(256) {
  __shared__ int left[16][16], right[16][16];
  const unsigned x = threadIdx.x % 16, y = threadIdx.x / 16;
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    left[y][x] = in[i * 512 + threadIdx.x];
    right[y][x] = in[i * 512 + threadIdx.x + 256];
    NEEDED(__syncthreads();)
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    NEEDED(__syncthreads();)
  }
  out[threadIdx.x] = sum;
}
