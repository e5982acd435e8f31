// Threads of all warps meet at a counter, which is no sign that one array has run into the next.
// RUN: %repairs race --block=128 --shared=4

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int count[];
  if (threadIdx.x == 0) *count = 0;
  NEEDED(__syncthreads();)
  atomicAdd(count, in[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) *out = *count;
}
