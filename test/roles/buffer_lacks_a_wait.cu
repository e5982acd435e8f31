// One buffer of plain stores, with the reader first in the source. Each run leaves out one side's wait.
// RUN: %repairs race,deadlock -DLEFT_OUT=1 | FileCheck %s -DRING=filled
// RUN: %repairs race,deadlock -DLEFT_OUT=2 | FileCheck %s -DRING=drained
// CHECK: inserted mbarrier.try_wait.parity on the mbarrier '[[RING]]'
// CHECK-NOT: inserted
#include "sync.cuh"

KERNEL(64) {
  __shared__ Mbarrier filled, drained;
  __shared__ int row[32];
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&filled, 32), mbarrier_init(&drained, 32);
  __syncthreads();
  if (t < 32) {
    for (int i = 0; i < n; ++i) {
      STEP(1, mbarrier_wait(&filled, i & 1);)
      out[32 * i + t] = row[31 - t];
      mbarrier_arrive(&drained);
    }
  } else {
    for (int i = 0; i < n; ++i) {
      STEP(2, mbarrier_wait(&drained, ~i & 1);)
      row[t - 32] = in[32 * i + t];
      mbarrier_arrive(&filled);
    }
  }
}
