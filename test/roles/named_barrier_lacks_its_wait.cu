// Arrivals at a named barrier that nobody waits at get their waiting half, from the warp that the count lacks.
// RUN: %repairs race,barrier,deadlock | FileCheck %s
// CHECK: inserted bar.sync 3, 96
// CHECK-NOT: inserted
//
// A block with nobody to arrive runs as it was written.
// RUN: ptxrun %t.repaired.ptx --block=32
//
// None is added if an arrival may be missing, or if the count is not that of the two roles.
// DEFINE: %{warns} = %ptx -O2 %plugin -Rpass=warpfence %s -o %t
// RUN: %{warns} "-DROUNDS=n - 2 * (n == 77)" 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{warns} -DCOUNT=128 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT-NOT: inserted bar.sync 3
// LEFT: warning:
// LEFT-NOT: inserted bar.sync 3
#include "sync.cuh"

#ifndef ROUNDS
#define ROUNDS n
#endif
#ifndef COUNT
#define COUNT 96
#endif

KERNEL(96) {
  __shared__ int row[32];
  __shared__ Mbarrier filled;
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&filled, 32);
  __syncthreads();
  if (t < 32) {
    for (int i = 0; i < n; ++i) {
      NEEDED(named_sync(3, COUNT);)
      row[t] = in[32 * i + t];
      mbarrier_arrive(&filled);
    }
  } else {
    named_arrive(3, COUNT);
    for (int i = 0; i < ROUNDS; ++i) {
      mbarrier_wait(&filled, i & 1);
      out[64 * i + t - 32] = row[~t & 31];
      named_arrive(3, COUNT);
    }
  }
}
