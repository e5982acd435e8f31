// A lane's read is taken to be over once its warp has waited for a later wgmma, and not if it follows that.
// DEFINE: %{say} = %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence -mllvm -warpfence-layout=off
// RUN: %{say} %s -o %t 2>&1 | count 0
// RUN: %{say} -mllvm -warpfence-strict %s -o %t 2>&1 | FileCheck %s
// RUN: %{say} -DLATE %s -o %t 2>&1 | FileCheck %s
// CHECK: inserted bar.warp.sync
#include "sync.cuh"

KERNEL(160) {
  __shared__ __align__(128) int a[512], b[64], factors[128];
  __shared__ Mbarrier filled, drained;
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&filled, 1), mbarrier_init(&drained, 4);
  __syncthreads();
  for (int i = 0; t == 128 && i < n; ++i) {
    mbarrier_wait(&drained, ~i & 1);
    mbarrier_expect(&filled, sizeof factors);
    bulk_load(factors, in + 128 * i, sizeof factors, &filled);
  }
  if (t >= 128) return;
  int sums[4] = {};
  for (int i = 0; i < n; ++i) {
    mbarrier_wait(&filled, i & 1);
    int factor = factors[t];
    wgmma(sums, a, b);
    wgmma_wait();
#ifdef LATE
    factor = factors[t ^ 1];
#endif
    if (t % 32 == 0) mbarrier_arrive(&drained);
    out[128 * i + t] = factor * sums[0];
  }
}
