// Every block has a last thread, so that guard is no sign of a large one.
// RUN: %leaves_alone --block=256 --shared=2048

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int slots[];
  const int t = threadIdx.x;
  slots[t] = in[t];
  if (t == blockDim.x - 1) slots[287] = n;
  __syncthreads();
  out[t] = slots[t ^ 1] + slots[287];
}
