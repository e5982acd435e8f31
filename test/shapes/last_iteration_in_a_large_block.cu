// Only a small launch comes to the last iteration, and in its two warps the race stays within each.
// RUN: %repairs race --block=96 --n=3

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int slots[96];
  const int t = threadIdx.x;
  slots[t] = 0;
  __syncthreads();
  for (int i = 0; i < n; ++i)
    if (i == n - 1) slots[t ^ 5] = in[t];
  NEEDED(__syncthreads();)
  out[t] = slots[95 - t];
}
