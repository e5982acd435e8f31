// A scan written for warps that ran in lockstep.
// RUN: %repairs race

KERNEL(32) {
  __shared__ volatile int sums[32];
  const int t = threadIdx.x;
  int mine = in[t];
  for (int step = 1; step < 32; step *= 2) {
    sums[t] = mine;
    NEEDED(__syncwarp();)
    if (t >= step) mine += sums[t - step];
    NEEDED(__syncwarp();)
  }
  out[t] = mine;
}
