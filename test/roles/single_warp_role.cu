// A role of one warp needs only a warp barrier.
// RUN: %repairs race
#include "sync.cuh"

KERNEL(96) {
  __shared__ int work[32], results[32];
  const int t = threadIdx.x;
  if (t / 32 == 2) {
    work[t % 32] = in[t];
    NEEDED(__syncwarp();)
    results[t % 32] = work[31 - t % 32];
    named_arrive(1, 96);
  } else {
    named_sync(1, 96);
    out[t] = results[t % 32];
  }
}
