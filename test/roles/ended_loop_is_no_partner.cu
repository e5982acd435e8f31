// A counter that its loop has left at the last value is not the one that another role is still counting.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DROUND=i %s -o %t 2>&1 | FileCheck %s
// CHECK: inserted mbarrier.try_wait.parity on the mbarrier 'filled'
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DROUND=cleared %s -o %t 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT-NOT: inserted mbarrier
// LEFT: warning: {{.*}} it needs a wait on the mbarrier 'filled
#include "sync.cuh"

KERNEL(64) {
  __shared__ int row[32];
  __shared__ Mbarrier filled, drained;
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&filled, 32), mbarrier_init(&drained, 32);
  __syncthreads();
  if (t < 32) {
    int cleared = 0;
    for (; cleared < n; ++cleared) scratch[32 * cleared + t] = 0;
    for (int i = 0, parity = 1; i < n; ++i)
      for (int part = ROUND >> 16; part < 2; ++part, parity ^= 1) {
        mbarrier_wait(&drained, parity);
        row[t] = in[32 * i + t];
        mbarrier_arrive(&filled);
      }
  } else {
    for (int i = 0; i < n; ++i)
      for (int part = i >> 16; part < 2; ++part) {
        out[32 * i + t] += row[63 - t];
        mbarrier_arrive(&drained);
      }
  }
}
