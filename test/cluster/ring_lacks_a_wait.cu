// A ring that is filled by multicast gets its waits back, since both blocks are sure to take equally many tiles.
// DEFINE: %{run} = async,race,deadlock,mbarrier --grid=2 --cluster=2 --n=5
// RUN: %repairs %{run} -DLEFT_OUT=1 | FileCheck %s -DRING=filled
// RUN: %repairs %{run} -DLEFT_OUT=2 | FileCheck %s -DRING=drained
// CHECK: inserted mbarrier.try_wait.parity on the mbarrier '[[RING]][0]' and the next 1
// CHECK-NOT: inserted
//
// For some inputs one block would wait for a tile that its peer does not have.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DLEFT_OUT=1 "-DTILES=2 * n + (n == 77)" %s -o %t 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT-NOT: inserted mbarrier
// LEFT: warning: {{.*}} it needs a wait on the mbarrier 'filled
// LEFT-NOT: inserted mbarrier
#include "sync.cuh"

#ifndef TILES
#define TILES 2 * n
#endif

KERNEL(64) {
  __shared__ __align__(16) int rows[2][32];
  __shared__ Mbarrier filled[2], drained[2];
  const int t = threadIdx.x;
  for (int s = 0; t == 0 && s < 2; ++s) mbarrier_init(&filled[s], 1), mbarrier_init(&drained[s], 64);
  cluster_sync();
  if (t == 32) {
    for (int tile = blockIdx.x, i = 0; tile < TILES; tile += gridDim.x, ++i) {
      STEP(2, mbarrier_wait(&drained[i % 2], ~(i / 2) & 1);)
      mbarrier_expect(&filled[i % 2], sizeof rows[0]);
      bulk_multicast(rows[i % 2] + 16 * cluster_rank(), in + 16 * tile, sizeof rows[0] / 2, &filled[i % 2], 3);
    }
  } else if (t < 32) {
    for (int tile = blockIdx.x, i = 0; tile < TILES; tile += gridDim.x, ++i) {
      STEP(1, mbarrier_wait(&filled[i % 2], i / 2 & 1);)
      out[32 * tile + t] = rows[i % 2][31 - t];
      remote_arrive(&drained[i % 2], 0);
      remote_arrive(&drained[i % 2], 1);
    }
  }
  cluster_sync();
}
