// The grid is one cluster along any axis, and the size that cp.async brings is the same in all its blocks.
// DEFINE: %{say} = %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence -mllvm -warpfence-layout=off
// RUN: %{say} -DAXIS=y %s -o %t 2>&1 | FileCheck %s
// RUN: %{say} -DAXIS=z %s -o %t 2>&1 | FileCheck %s
// CHECK-NOT: {{warning|incomplete|inserted}}
// CHECK: thread 0 of block {{.}} reads 'totals{{.*}} inserted bar.sync 0
// CHECK-NOT: {{warning|incomplete|inserted}}
#include "sync.cuh"

KERNEL(64) {
  __shared__ Mbarrier posted;
  __shared__ int length, mailbox[4][4][64], totals[64];
  const int t = threadIdx.x, rank = blockIdx.AXIS;
  if (t == 0) {
    mbarrier_init(&posted, 1);
    copy_async(&length, in + blockIdx.x), copy_commit(), copy_wait<0>();
    mbarrier_init_fence();
  }
  cluster_arrive_relaxed();
  cluster_wait();
  const int parts = 1 + (length >> 4 & 3);
  if (t == 0) mbarrier_expect(&posted, parts * sizeof mailbox[0]);
  for (int peer = 0; peer < 4; ++peer)
    for (int part = 0; part < parts; ++part) remote_store_async(&mailbox[part][rank][t], t, &posted, peer);
  mbarrier_wait(&posted, 0);
  totals[t] = mailbox[0][0][t] + mailbox[0][3][t];
  out[(4 * blockIdx.x + rank) * 64 + t] = totals[63 - t];
  cluster_sync();
}
