// A warp fills twice as much of the first array as of the second. The first still ends where the second begins.
// RUN: %leaves_alone --block=128 --shared=1536

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int tiles[];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int i = 0; i < 2; ++i) tiles[warp * 64 + i * 32 + lane] = in[i * 128 + threadIdx.x];
  tiles[256 + threadIdx.x] = in[256 + threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tiles[2 * lane] + tiles[256 + lane];
}
