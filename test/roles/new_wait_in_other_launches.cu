// A restored wait is proved for the sampled threads, and for some sizes of cluster. A launch in which nobody would signal runs as
// it was written.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DFILLS=true %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=ANY
// RUN: ptxrun %t.ptx --n=8 --grid=4 --cluster=4
// RUN: ptxrun %t.ptx --n=8 --block=32
// ANY: inserted mbarrier.try_wait.parity {{.*}} first for parity 0;
//
// RUN: %ptx -O2 %plugin -Rpass=warpfence "-DFILLS=cluster_size() < 8" %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: ptxrun %t.ptx --n=8 --grid=2 --cluster=2
// RUN: ptxrun %t.ptx --n=8 --grid=4 --cluster=4
// RUN: ptxrun %t.ptx --n=8 --grid=8 --cluster=8
// CHECK: inserted mbarrier.try_wait.parity {{.*}} in clusters of 1, 2 or 4 only
#include "sync.cuh"

KERNEL(64) {
  __shared__ int rows[2][32];
  __shared__ Mbarrier filled[2], drained[2];
  const int t = threadIdx.x;
  if (t < 32) rows[0][t] = rows[1][t] = 0;
  for (int s = 0; t == 0 && s < 2; ++s) mbarrier_init(&filled[s], 32), mbarrier_init(&drained[s], 32);
  cluster_sync();
  if (t < 32) {
    for (int i = 0; i < n; ++i) {
      out[32 * (8 * i + cluster_rank()) + t] = rows[i % 2][31 - t];
      mbarrier_arrive(&drained[i % 2]);
    }
  } else if (FILLS) {
    for (int i = 0; i < n; ++i) {
      mbarrier_wait(&drained[i % 2], ~(i / 2) & 1);
      rows[i % 2][t - 32] = in[i];
      mbarrier_arrive(&filled[i % 2]);
    }
  }
}
