// One argument is the length of both loops, and the hazard needs two rounds of the outer one.
// RUN: %repairs race
#include "sync.cuh"

KERNEL(64) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  int value = in[t];
  for (int i = 0; i < n; ++i) {
    slots[t] = value;
    for (int k = 0; k < n; ++k) named_sync(1, 64);
    value += slots[63 - t];
    NEEDED(__syncthreads();)
  }
  out[t] = value;
}
