// With no launch bounds, a step of 32 says that the block is one warp. A larger one would race.
// RUN: %leaves_alone --block=32

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  for (int i = threadIdx.x; i < n; i += 32) out[i] = in[i];
  for (int i = threadIdx.x; i < n; i += 32) out[i] += 1;
}
