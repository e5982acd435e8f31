// A barrier may stand between two loops that retry a swap until it succeeds.
// RUN: %repairs race
WRAPPER void add_by_swapping(int *total, int amount) {
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomicCAS(total, expected, expected + amount);
  } while (seen != expected && amount);
}

KERNEL(64) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  add_by_swapping(scratch, in[t]);
  s[t] = in[t];
  NEEDED(__syncthreads();)
  out[t] = s[63 - t];
  add_by_swapping(scratch, t);
}
