// A block may exit while its peer still reads it.
// RUN: %repairs dsmem --grid=4 --cluster=2
// RUN: %repairs dsmem --grid=4 --cluster=2 -O0
#include "sync.cuh"

KERNEL(32) {
  __shared__ int tag;
  if (threadIdx.x == 0) tag = in[blockIdx.x];
  cluster_sync();
  out[blockIdx.x * 32 + threadIdx.x] = *in_block(&tag, 0) + threadIdx.x;
  NEEDED(cluster_sync();)
}
