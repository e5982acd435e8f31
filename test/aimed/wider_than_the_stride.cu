// A step of 32 suggests one warp, which is no reason for a warp barrier.
// RUN: %repairs race --block=128
extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int weights[96], slots[128];
  for (int i = threadIdx.x; i < 96; i += 32) weights[i] = in[i];
  __syncthreads();
  slots[threadIdx.x] = weights[threadIdx.x % 96];
  NEEDED(__syncthreads();)
  out[threadIdx.x] = slots[blockDim.x - 1 - threadIdx.x];
}
