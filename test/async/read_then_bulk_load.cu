// Experts put no proxy fence between generic reads and a bulk load that a barrier separates. The letter does.
// RUN: %leaves_alone
// RUN: %repairs proxy --strict
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int tile[64];
  __shared__ Mbarrier landed;
  if (threadIdx.x == 0) mbarrier_init(&landed, 1);
  __syncthreads();
  for (int i = 0; i < n; ++i) {
    if (threadIdx.x == 0) {
      mbarrier_expect(&landed, sizeof tile);
      bulk_load(tile, in + i * 64, sizeof tile, &landed);
    }
    mbarrier_wait(&landed, i & 1);
    out[threadIdx.x] += tile[63 - threadIdx.x];
    NEEDED(proxy_fence();)
    __syncthreads();
  }
}
