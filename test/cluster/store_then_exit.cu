// A store to a peer may still be on its way after a relaxed barrier, and the peer then exits.
// RUN: %repairs dsmem --grid=2 --cluster=2
#include "sync.cuh"

KERNEL(32) {
  __shared__ int slots[32];
  cluster_sync();
  *in_block(&slots[threadIdx.x], cluster_rank() ^ 1) = in[threadIdx.x];
  NEEDED(cluster_sync();)
}
