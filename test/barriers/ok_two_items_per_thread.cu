// The array has room for a larger block, whose further threads would only repeat the second store.
// RUN: %leaves_alone --block=64

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int items[256];
  const int t = threadIdx.x;
  for (int round = 0; round < n; ++round) {
    items[t] = in[128 * round + t];
    items[t + 64] = in[128 * round + t + 64];
    __syncthreads();
    if (t < 64) items[2 * t + 1] += items[2 * t];
    __syncthreads();
    out[128 * round + t] = items[t];
    out[128 * round + t + 64] = items[t + 64];
  }
}
