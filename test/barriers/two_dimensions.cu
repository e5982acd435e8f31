// Column sums of a tile, with no launch bounds.
// RUN: %repairs race --block=8,8

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int tile[8][9];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 8 + x];
  NEEDED(__syncthreads();)
  int total = 0;
  for (int row = 0; row <= y; ++row) total += tile[row][x];
  out[y * 8 + x] = total;
}
