// The first step of this tree needs more than 32 rows.
// RUN: %repairs race --block=8,64

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int column[64][8];
  const int x = threadIdx.x, y = threadIdx.y;
  column[y][x] = in[y * 8 + x];
  NEEDED(__syncthreads();)
  if (y < 32) out[y * 8 + x] = column[y + 32][x];
}
