// Stores that repeat each other in one array say nothing against the block, when the race is in another.
// RUN: %repairs race --block=128

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int window[160], sums[4];
  const int t = threadIdx.x;
  window[t] = in[t];
  window[t + 32] = in[t + 32];
  __syncthreads();
  if (t % 32 == 0) sums[t / 32] = window[t + 17];
  NEEDED(__syncthreads();)
  out[t] = sums[t / 32 ^ 1];
}
