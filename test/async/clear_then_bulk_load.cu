// A generic write and then an async write need the fence and the barrier.
// RUN: %repairs race,async
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int tile[64];
  __shared__ Mbarrier landed;
  if (threadIdx.x == 0) mbarrier_init(&landed, 1);
  __syncthreads();
  tile[threadIdx.x] = 0;
  NEEDED(proxy_fence(); __syncthreads();)
  if (threadIdx.x == 0) {
    mbarrier_expect(&landed, 192);
    bulk_load(tile, in, 192, &landed);
  }
  mbarrier_wait(&landed, 0);
  out[threadIdx.x] = tile[threadIdx.x];
}
