// With a large sampled size the product wraps, and two threads' matrices would meet.
// RUN: %leaves_alone --block=64

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  const int first = threadIdx.x * n * n * 2;
  for (int i = 0; i < n; ++i) {
    out[first + 2 * i] += in[i];
    out[first + 2 * i] *= in[i + 1];
  }
}
