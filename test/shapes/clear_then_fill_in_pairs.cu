// Later warps overtake each other, as in two arrays with unequal shares, but the first store only clears.
// RUN: %repairs race --block=128 --shared=2048

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int slots[];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int i = 0; i < 2; ++i) slots[warp * 64 + i * 32 + lane] = 0;
  NEEDED(__syncthreads();)
  slots[64 + threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[2 * threadIdx.x];
}
