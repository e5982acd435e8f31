// Remote atomics may land before the owner has cleared its counter.
// RUN: %repairs race,dsmem --grid=4 --cluster=4
#include "sync.cuh"

KERNEL(64) {
  __shared__ int counter;
  if (threadIdx.x == 0) counter = 0;
  NEEDED(cluster_sync();)
  atomicAdd(in_block(&counter, threadIdx.x % cluster_size()), in[blockIdx.x * 64 + threadIdx.x]);
  cluster_sync();
  if (threadIdx.x == 0) out[blockIdx.x] = counter;
}
