// One lane arrives for its warp, which publishes the other lanes' stores only after a warp barrier.
// RUN: %repairs race
#include "sync.cuh"

KERNEL(64) {
  __shared__ Mbarrier filled;
  __shared__ int slots[32];
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&filled, 1);
  __syncthreads();
  if (t < 32) {
    slots[t] = in[t];
    NEEDED(__syncwarp();)
    if (t == 0) mbarrier_arrive(&filled);
  } else {
    mbarrier_wait(&filled, 0);
    out[t] = slots[63 - t];
  }
}
