// The padding leaves room for a seventeenth column of threads, whose stores would meet the first column's.
// RUN: %leaves_alone --block=16,4

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int tile[4][33];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 64 + x];
  tile[y][x + 16] = in[y * 64 + x + 32];
  __syncthreads();
  out[y * 64 + x] = tile[3 - y][x];
}
