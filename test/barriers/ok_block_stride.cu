// `threadIdx.x + k * blockDim.x` belongs to one thread, whatever the block's size.
// RUN: %leaves_alone --block=96 --n=300 --shared=1200

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = in[i];
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = staged[i] * staged[i];
}
