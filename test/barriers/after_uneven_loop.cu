// Threads fill a buffer in a loop that they leave at different times.
// RUN: %repairs race --block=96 --n=200 --shared=800

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = in[i];
  NEEDED(__syncthreads();)
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = staged[n - 1 - i];
}
