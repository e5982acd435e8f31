// Only liveness matters, so the arrival is relaxed.
// RUN: %repairs dsmem --grid=2 --cluster=2
// RUN: FileCheck %s < %t.repaired.ptx
// CHECK: barrier.cluster.arrive.relaxed
#include "sync.cuh"

KERNEL(64) {
  __shared__ int inbox[64];
  const int g = blockIdx.x * 64 + threadIdx.x;
  NEEDED(cluster_arrive_relaxed(); cluster_wait();)
  in_block(inbox, cluster_rank() ^ 1)[threadIdx.x] = in[g];
  cluster_sync();
  out[g] = inbox[63 - threadIdx.x];
}
