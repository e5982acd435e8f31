// Every post counts bytes on the mbarrier, so the loop that makes them is not cut short.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t 2>&1 | count 0
#include "sync.cuh"

KERNEL(32) {
  __shared__ Mbarrier posted;
  __shared__ int mailbox[100][32];
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&posted, 1), mbarrier_expect(&posted, sizeof mailbox);
  cluster_sync();
  for (int row = 0; row < 100; ++row) remote_store_async(&mailbox[row][t], row, &posted, cluster_rank() ^ 1);
  mbarrier_wait(&posted, 0);
  out[32 * cluster_rank() + t] = mailbox[99][t];
  cluster_sync();
}
