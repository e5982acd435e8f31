// The stage is released while its wgmma is in flight. The wait that follows comes too late for any barrier.
// RUN: %ptx -O2 %plugin -Rpass=warpfence %s -o - 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAID --implicit-check-not=warning <%t
// SAID: inserted wgmma.wait_group 0
// CHECK: wgmma.commit_group
// CHECK: wgmma.wait_group.sync.aligned {{\s*}}0
// CHECK: mbarrier.arrive.shared
#include "sync.cuh"

KERNEL(160) {
  __shared__ __align__(128) int a[512], b[64];
  __shared__ Mbarrier filled, drained;
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&filled, 1), mbarrier_init(&drained, 1);
  __syncthreads();
  if (t < 128) {
    int sums[4] = {};
    for (int i = 0; i < n; ++i) {
      mbarrier_wait(&filled, i & 1);
      wgmma(sums, a, b);
      if (t == 96) mbarrier_arrive(&drained);
      wgmma_wait();
    }
    out[t] = sums[0];
  } else if (t == 128) {
    for (int i = 0; i < n; ++i) {
      mbarrier_wait(&drained, ~i & 1);
      mbarrier_expect(&filled, sizeof a);
      bulk_load(a, in + 512 * i, sizeof a, &filled);
    }
  }
}
