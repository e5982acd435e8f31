// Only small inputs come to the last iteration, and two warps are too few to show all of the race.
// RUN: %repairs race --block=96 --n=3 -DSIZE=96
// RUN: %repairs race --block=128 --n=3 -DSIZE=128

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int slots[SIZE];
  const int t = threadIdx.x;
  slots[t] = 0;
  __syncthreads();
  for (int i = 0; i < n; ++i)
    if (i == n - 1) slots[t ^ 5] = in[t];
  NEEDED(__syncthreads();)
  out[t] = slots[SIZE - 1 - t];
}
