// A multicast copy needs every target to have published its mbarrier.
// RUN: %repairs mbarrier,dsmem --grid=2 --cluster=2
#include "sync.cuh"

KERNEL(32) {
  __shared__ __align__(16) int tile[32];
  __shared__ Mbarrier landed;
  if (threadIdx.x == 0) {
    mbarrier_init(&landed, 1);
    mbarrier_expect(&landed, sizeof tile);
  }
  __syncthreads();
  NEEDED(mbarrier_init_fence(); cluster_arrive_relaxed(); cluster_wait();)
  if (cluster_rank() == 0 && threadIdx.x == 0) bulk_multicast(tile, in, sizeof tile, &landed, 0b11);
  mbarrier_wait(&landed, 0);
  out[blockIdx.x * 32 + threadIdx.x] = tile[threadIdx.x];
  cluster_sync();
}
