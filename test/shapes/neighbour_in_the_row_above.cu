// Threads are numbered in three dimensions, but the block is not flat, since blockDim.x is a distance.
// RUN: %repairs race --block=8,4,4

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int cells[1024];
  const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  cells[t] = in[t];
  NEEDED(__syncthreads();)
  if (t >= blockDim.x) out[t] = cells[t - blockDim.x];
}
