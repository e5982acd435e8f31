// The two stores meet in one lane of two warps, but a block without the second warp would never make the
// first of them.
// RUN: %repairs race --block=128 --shared=4096

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int slots[];
  const int t = threadIdx.x;
  if (t == 68) slots[4] = in[0];
  NEEDED(__syncthreads();)
  slots[t] = t;
  __syncthreads();
  out[t] = slots[t ^ 1];
}
