// A warp barrier is enough for these rows, so no wider ones are tried.
// RUN: %leaves_alone --block=32,4

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int rows[4][128];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int i = x; i < 128; i += blockDim.x) rows[y][i] = in[y * 128 + i];
  __syncwarp();
  out[y * 128 + x] = rows[y][127 - x];
}
