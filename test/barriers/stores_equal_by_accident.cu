// Two threads store different loaded words to one slot. In the first sample the words happen to be equal.
// RUN: %repairs race

KERNEL(64) {
  __shared__ int slots[64], halo[64];
  const int t = threadIdx.x, value = in[t];
  // These agree too, and by no accident.
  halo[t] = value;
  if (t < 8) halo[t + 56] = in[t + 56];
  if (t == 43) slots[32] = value;
  NEEDED(__syncthreads();)
  slots[t] = value;
  __syncthreads();
  out[t] = slots[63 - t] + halo[t];
}
