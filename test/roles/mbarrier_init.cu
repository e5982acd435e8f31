// Other threads arrive on an mbarrier that may not have been initialised.
// RUN: %repairs mbarrier
#include "sync.cuh"

KERNEL(64) {
  __shared__ Mbarrier filled;
  __shared__ int slots[64];
  if (threadIdx.x == 0) mbarrier_init(&filled, 64);
  NEEDED(__syncthreads();)
  slots[threadIdx.x] = in[threadIdx.x];
  mbarrier_arrive(&filled);
  mbarrier_wait(&filled, 0);
  out[threadIdx.x] = slots[63 - threadIdx.x];
}
