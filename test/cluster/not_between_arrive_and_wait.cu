// A second arrival before the user's wait would be undefined, so the hazard there stays or is mended otherwise.
// RUN: %ptx -O2 %plugin -Rpass=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: not ptxrun %t.ptx --grid=2 --cluster=2 --expect=deadlock,barrier
// CHECK: {{warning|remark}}: warpfence: {{.*}}'slice
#include "sync.cuh"

KERNEL(32) {
  __shared__ int slice[32];
  cluster_sync();
  cluster_arrive();
  slice[threadIdx.x] = in[threadIdx.x];
  const int theirs = in_block(slice, cluster_rank() ^ 1)[threadIdx.x];
  cluster_wait();
  out[blockIdx.x * 32 + threadIdx.x] = theirs;
  cluster_sync();
}
