// One thread gives a buffer back for three warps, which must first meet at a barrier of their own.
// RUN: %repairs race | FileCheck %s
// CHECK: inserted bar.sync 1,
// CHECK-NOT: inserted
#include "sync.cuh"

KERNEL(128) {
  __shared__ Mbarrier filled, drained;
  __shared__ int row[32];
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&filled, 32), mbarrier_init(&drained, 1);
  __syncthreads();
  for (int i = 0; t < 32 && i < n; ++i) {
    if (i) mbarrier_wait(&drained, (i - 1) & 1);
    row[t] = in[32 * i + t];
    mbarrier_arrive(&filled);
  }
  if (t < 32) return;
  for (int i = 0; i < n; ++i) {
    mbarrier_wait(&filled, i & 1);
    out[128 * i + t] = row[t % 32];
    NEEDED(named_sync(1, 96);)
    if (t == 64) mbarrier_arrive(&drained);
  }
}
