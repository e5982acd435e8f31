// The step of the loop bounds the block's height, though the row's offset is written as a quotient.
// RUN: %leaves_alone --block=32,8 -DROWS=8
// RUN: %leaves_alone --block=32,4 -DROWS=4

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int tile[32 * 32];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int row = y; row < 32; row += ROWS) tile[row * 128 / 4 + x] = in[y * 32 + x] + row;
  __syncthreads();
  out[y * 32 + x] = tile[x * 32 + y];
}
