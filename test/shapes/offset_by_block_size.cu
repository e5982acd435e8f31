// In too large a block every thread leaves the array, which says nothing against the second warp.
// RUN: %repairs race --block=128

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int padded[256];
  const int t = threadIdx.x;
  for (int round = 0; round < n; ++round) {
    padded[t] = 0;
    padded[t + blockDim.x] = in[t + round];
    NEEDED(__syncthreads();)
    out[round * 128 + t] = padded[t + blockDim.x - 32];
    __syncthreads();
  }
}
