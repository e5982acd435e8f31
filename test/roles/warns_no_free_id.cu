// Every id is in use by other warps, which may be at any of them.
// RUN: %warns race
#include "sync.cuh"

KERNEL(192) {
  __shared__ int work[64];
  const int t = threadIdx.x;
  if (t < 64) {
    for (int round = 0; round < n; ++round) {
      work[t] = in[t] + round;
      out[t] += work[63 - t];
    }
  } else {
#pragma unroll
    for (int id = 0; id < 16; ++id) named_sync(id, 128);
  }
}
