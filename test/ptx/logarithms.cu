// A tree whose depth and distances come from approximate instructions.
// RUN: %repairs race
KERNEL(64) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  slots[t] = in[t];
  __syncthreads();
  for (int level = 1; level <= __nvvm_lg2_approx_f(64); ++level) {
    const int span = __nvvm_ex2_approx_f(level);
    if (t % span == 0) slots[t] += slots[t + span / 2];
    NEEDED(__syncthreads();)
  }
  if (t == 0) out[0] = slots[0];
}
