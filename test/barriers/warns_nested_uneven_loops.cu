// Threads leave the inner loop at different times, so a barrier in it would join different outer iterations.
// RUN: %warns race --n=3

KERNEL(64) {
  __shared__ int slots[64];
  const unsigned t = threadIdx.x;
  slots[t] = in[t];
  __syncthreads();
  if (t & 1)
    for (int i = 0; i < n; ++i)
      for (unsigned k = 0; k < t % 4; ++k) slots[(t + k) % 64] += i;
  __syncthreads();
  out[t] = slots[t];
}
