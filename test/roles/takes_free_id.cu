// The role has no barrier of its own, ids 0 and 1 are taken, and the other role waits for its signal.
// RUN: %repairs race | FileCheck %s
// CHECK: inserted {{.*}}sync 2,
#include "sync.cuh"

KERNEL(96) {
  __shared__ int work[64], results[64];
  const int t = threadIdx.x;
  if (t < 64) {
    work[t] = in[t];
    NEEDED(named_sync(2, 64);)
    results[t] = work[63 - t] + 1;
    named_arrive(1, 96);
  } else {
    named_sync(1, 96);
    out[t] = results[t - 64] + results[t - 32];
  }
  __syncthreads();
}
