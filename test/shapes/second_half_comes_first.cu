// In too large a block even thread 0 leaves the array, at its first store.
// RUN: %repairs race --block=32
extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int pairs[64];
  const int t = threadIdx.x;
  pairs[blockDim.x + t] = in[blockDim.x + t];
  pairs[t] = in[t];
  NEEDED(__syncthreads();)
  out[t] = pairs[2 * t] + pairs[2 * t + 1];
}
