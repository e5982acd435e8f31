// Warps that store to each other's slots do not show that the block is too large.
// RUN: %repairs race --block=128 --shared=512

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int slots[];
  slots[threadIdx.x] = -1;
  NEEDED(__syncthreads();)
  slots[threadIdx.x ^ 64] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x];
}
