// Each block posts to its peer in every round, so the new wait acquires at the cluster's scope.
// RUN: %repairs race,deadlock,mbarrier --grid=2 --cluster=2 | FileCheck %s
// CHECK: inserted mbarrier.try_wait.parity.acquire.cluster on the mbarrier 'posted', first for parity 0
// CHECK-NOT: inserted
#include "sync.cuh"

KERNEL(64) {
  __shared__ int mailbox[32];
  __shared__ Mbarrier posted, taken;
  const int t = threadIdx.x, peer = cluster_rank() ^ 1;
  if (t == 0) mbarrier_init(&posted, 32), mbarrier_init(&taken, 32);
  cluster_sync();
  if (t < 32) {
    for (int i = 0; i < n; ++i) {
      mbarrier_wait(&taken, ~i & 1);
      in_block(mailbox, peer)[t] = in[32 * i + t];
      remote_arrive(&posted, peer);
    }
  } else {
    for (int i = 0; i < n; ++i) {
      NEEDED(mbarrier_wait(&posted, i & 1);)
      out[64 * i + 32 * peer + t - 32] = mailbox[63 - t];
      remote_arrive(&taken, peer);
    }
  }
  cluster_sync();
}
