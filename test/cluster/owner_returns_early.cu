// All blocks but the first have nothing left to do, and a barrier excuses those that have exited.
// RUN: %repairs dsmem --grid=4 --cluster=4
#include "sync.cuh"

KERNEL(32) {
  __shared__ int part[32];
  part[threadIdx.x] = in[blockIdx.x * 32 + threadIdx.x];
  cluster_sync();
  if (cluster_rank() != 0) {
    NEEDED(cluster_sync();)
    return;
  }
  int total = 0;
  for (unsigned rank = 0; rank < cluster_size(); ++rank) total += in_block(part, rank)[threadIdx.x];
  out[blockIdx.x * 32 + threadIdx.x] = total;
  NEEDED(cluster_sync();)
}
