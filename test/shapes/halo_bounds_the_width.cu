// The thread that leaves the array lies in an early row, so the block is too wide, and not too tall.
// RUN: %repairs race --block=16,16

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int tile[16][17], edge[16], sums[16];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 32 + x];
  if (y == 1) edge[x] = in[x];
  __syncthreads();
  if (x == 0) sums[y] = tile[y][1] + edge[y];
  NEEDED(__syncthreads();)
  if (x == 0) out[y] = sums[y / 2];
}
