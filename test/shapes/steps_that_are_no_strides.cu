// An iteration moves these stores as far as 32 threads do, and yet the block is more than a warp.
// RUN: %repairs race --block=128 -DBY_WARP=1
// RUN: %repairs race --block=128 -DBY_WARP=0
extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int first[128], own[128];
  const int t = threadIdx.x;
  first[t] = in[t];
  __syncwarp();
  NEEDED(__syncthreads();)
  int sum = first[t % 32];
  for (int k = 0; k < 4; ++k) {
    if constexpr (BY_WARP) {
      atomicAdd(&scratch[k + t / 32], 1);
    } else {
      own[t ^ 32 * k] = k;
      __syncthreads();
      sum += own[t];
      __syncthreads();
    }
  }
  out[t] = sum;
}
