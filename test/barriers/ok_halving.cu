// In each round of a tree, the slots that are read and those that are written are disjoint.
// RUN: %leaves_alone --block=128

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int best[1024];
  const unsigned t = threadIdx.x;
  best[t] = in[t];
  for (unsigned half = blockDim.x / 2; half; half /= 2) {
    __syncthreads();
    if (t < half && best[t + half] > best[t]) best[t] = best[t + half];
  }
  if (t == 0) *out = best[0];
}
