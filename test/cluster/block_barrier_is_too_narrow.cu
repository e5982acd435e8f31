// A block barrier says nothing about the peer. The repair must also work with no cluster.
// RUN: %repairs race,dsmem --grid=8 --cluster=4
// RUN: ptxrun %t.repaired.ptx --grid=2 --same-as=%t.reference.ptx
#include "sync.cuh"

KERNEL(64) {
  __shared__ int slice[64];
  const int g = blockIdx.x * 64 + threadIdx.x;
  slice[threadIdx.x] = in[g];
  __syncthreads();
  NEEDED(cluster_sync();)
  out[g] = in_block(slice, (cluster_rank() + 1) % cluster_size())[63 - threadIdx.x];
  cluster_sync();
}
