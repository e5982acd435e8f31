// With one item a thread, the loop's step equals a warp's share. That does not make the block one warp.
// RUN: %repairs race --block=256 -DITEMS=1
// RUN: %repairs race --block=256 -DITEMS=2

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int items[256 * ITEMS];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int i = 0; i < ITEMS; ++i) items[warp * 32 * ITEMS + i * 32 + lane] = in[threadIdx.x] + i;
  NEEDED(__syncthreads();)
  out[threadIdx.x] = items[threadIdx.x / 2];
}
