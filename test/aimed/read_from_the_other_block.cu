// A peer reads word 0, which this block overwrites only when the shift is zero.
// RUN: %repairs race --grid=2 --cluster=2 --arg=ints --arg=zeros --arg=zeros --arg=0
#include "sync.cuh"
KERNEL(64) {
  __shared__ int slots[128];
  slots[threadIdx.x] = in[threadIdx.x];
  cluster_sync();
  const int seen = in_block(slots, cluster_rank() ^ 1)[0];
  NEEDED(cluster_sync();)
  slots[threadIdx.x + n] = seen;
  cluster_sync();
  out[64 * blockIdx.x + threadIdx.x] = seen;
}
