// Only blockIdx.y tells the blocks apart, so the cluster lies along y.
// RUN: %repairs race --grid=1,2 --cluster=1,2
#include "sync.cuh"

KERNEL(64) {
  const int mine = blockIdx.y * 64 + threadIdx.x;
  scratch[mine] = in[mine];
  cluster_sync();
  const int other = scratch[mine ^ 64];
  NEEDED(cluster_sync();)
  scratch[mine] = other + 1;
}
