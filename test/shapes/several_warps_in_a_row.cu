// In a square block each row is one warp and nothing races. Rows of four warps do.
// RUN: %repairs race --block=128,2

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int sums[2][4];
  const int x = threadIdx.x, y = threadIdx.y;
  int total = in[y * 128 + x];
  if (x % 32 == 31) sums[y][x / 32] = total;
  NEEDED(__syncthreads();)
  for (int warp = 0; warp < x / 32; ++warp) total += sums[y][warp];
  out[y * 128 + x] = total;
}
