// A relaxed arrival publishes no store.
// RUN: %repairs race --grid=2 --cluster=2
#include "sync.cuh"

KERNEL(32) {
  __shared__ int slice[32];
  const int g = blockIdx.x * 32 + threadIdx.x;
  slice[threadIdx.x] = in[g];
  cluster_arrive_relaxed();
  cluster_wait();
  NEEDED(cluster_sync();)
  out[g] = in_block(slice, cluster_rank() ^ 1)[threadIdx.x];
  cluster_sync();
}
