// Only the last iteration shows how large the block can be.
// RUN: %leaves_alone --block=128 --n=3

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int halves[256];
  const int t = threadIdx.x;
  for (int i = 0; i < n; ++i)
    if (i == n - 1) {
      halves[t] = in[t];
      halves[128 + t] = t;
    }
  __syncthreads();
  out[t] = halves[t % 128 * 2];
}
