// Both warps arrive and the first then waits, which makes three warps' worth.
// RUN: %repairs race
#include "sync.cuh"

KERNEL(64) {
  __shared__ int parts[64], totals[32];
  const int t = threadIdx.x;
  parts[t] = in[t];
  named_arrive(2, 96);
  if (t >= 32) return;
  named_sync(2, 96);
  totals[t] = parts[t] + parts[t + 32];
  NEEDED(__syncwarp();)
  out[t] = totals[t ^ 1];
}
