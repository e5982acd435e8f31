// Nobody waits on the copy's mbarrier before reading, and a block barrier does not complete it.
// RUN: %repairs async,race
// RUN: %repairs async,race -O0
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int tile[64];
  __shared__ Mbarrier landed;
  if (threadIdx.x == 0) {
    mbarrier_init(&landed, 1);
    mbarrier_expect(&landed, sizeof tile);
    bulk_load(tile, in, sizeof tile, &landed);
    NEEDED(mbarrier_wait(&landed, 0);)
  }
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
}
