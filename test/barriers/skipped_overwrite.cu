// The guarded store hides the first one from the last load, except where the last round skips it.
// RUN: %repairs race --n=3

KERNEL(64) {
  __shared__ int slots[128];
  const int t = threadIdx.x;
  int value = in[t];
  slots[64 + t] = 0;
  for (int i = 0; i < 3; ++i) {
    NEEDED(__syncthreads();)
    slots[t] = value + i;
    if (i != n - 1) {
      slots[t] += 1;
      NEEDED(__syncthreads();)
      value += slots[t + 40];
    }
  }
  NEEDED(__syncthreads();)
  out[t] = value + slots[63 - t];
}
