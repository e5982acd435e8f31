// A block's exit is one end of this hazard, and is met while other block shapes are tried.
// RUN: %ptx -O2 %plugin %s -o %t.ptx && ptxrun %t.ptx --block=10,5 --grid=2 --cluster=2
#include "sync.cuh"
KERNEL(50) {
  __shared__ int mail[128];
  const unsigned t = threadIdx.y * 10 + threadIdx.x;
  cluster_sync();
  in_block(mail, cluster_rank() ^ 1)[t] = in[t];
}
