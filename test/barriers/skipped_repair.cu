// The barrier that the guarded arm needs does not serve the round that goes past the arm.
// RUN: %repairs race --n=2

KERNEL(64) {
  __shared__ int slots[64], extra[64];
  const int t = threadIdx.x;
  int value = in[t];
  for (int i = 0; i < 4; ++i) {
    slots[t] = value;
    NEEDED(__syncthreads();)
    value += slots[63 - t];
    if (i != n) extra[t] = value;
    NEEDED(__syncthreads();)
    if (i != n) value += extra[63 - t];
  }
  out[t] = value;
}
