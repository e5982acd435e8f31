// The producer's own wait keeps it from overtaking a restored one. It may be left out of the first turn.
// RUN: %repairs race,deadlock --n=8 "-DWAITS=(long)i - 2 >= 0" -DSKEW=0 | FileCheck %s
// CHECK: inserted mbarrier.try_wait.parity on the mbarrier 'filled[0]'
//
// If inputs or late items can do without it, or choose its phase, a new wait could hang.
// DEFINE: %{warns} = %ptx -O2 %plugin -Rpass=warpfence %s -o %t
// RUN: %{warns} "-DWAITS=n != 77" -DSKEW=0 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{warns} "-DWAITS=i < 60" -DSKEW=0 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{warns} -DWAITS=true "-DSKEW=(n == 77)" 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT-NOT: inserted mbarrier
// LEFT: warning: {{.*}} it needs a wait on the mbarrier 'filled
// LEFT-NOT: inserted mbarrier
#include "sync.cuh"

KERNEL(64) {
  __shared__ int rows[2][32];
  __shared__ Mbarrier filled[2], drained[2];
  const int t = threadIdx.x;
  for (int s = 0; t == 0 && s < 2; ++s) mbarrier_init(&filled[s], 32), mbarrier_init(&drained[s], 32);
  __syncthreads();
  if (t < 32) {
    for (int i = 0; i < n; ++i) {
      if (WAITS) mbarrier_wait(&drained[i % 2], ~(i / 2 + SKEW) & 1);
      rows[i % 2][t] = in[32 * i + t];
      mbarrier_arrive(&filled[i % 2]);
    }
  } else {
    for (int i = 0; i < n; ++i) {
      NEEDED(mbarrier_wait(&filled[i % 2], i / 2 & 1);)
      out[32 * i + t] = rows[i % 2][63 - t];
      mbarrier_arrive(&drained[i % 2]);
    }
  }
}
