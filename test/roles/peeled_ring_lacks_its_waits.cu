// Both roles take their first item before the loop, so the two new waits of a role share one count.
// RUN: %repairs race,deadlock --n=6 -DLEFT_OUT=1 | FileCheck %s -DRING=filled
// CHECK: inserted mbarrier.try_wait.parity on the mbarrier '[[RING]][0]' and the next 1
// CHECK-NOT: inserted
//
// A signal in a loop's last iteration stands for the whole loop only if that is sure to have one.
// RUN: %repairs race,deadlock --n=6 -DLEFT_OUT=1 -DPIECES=4 | FileCheck %s -DRING=filled
// RUN: %ptx -O2 %plugin -DLEFT_OUT=1 "-DPIECES=(n & 3)" %s -o %t 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT: warning: {{.*}} it needs a wait on the mbarrier 'filled
#include "sync.cuh"

#ifndef PIECES
#define PIECES 1
#endif

KERNEL(64) {
  __shared__ Mbarrier filled[2], drained[2];
  __shared__ int rows[2][4][32];
  const int t = threadIdx.x;
  for (int s = 0; t == 0 && s < 2; ++s) mbarrier_init(&filled[s], 32), mbarrier_init(&drained[s], 32);
  __syncthreads();
  int item = 0, stage = 0, parity = 0;
  const auto advance = [&] { ++item, stage ^= 1, parity ^= !stage; };
  const auto use = [&] {
    STEP(1, mbarrier_wait(&filled[stage], parity);)
    out[32 * item + t] = rows[stage][0][31 - t];
    mbarrier_arrive(&drained[stage]);
    advance();
  };
  const auto fill = [&] {
    mbarrier_wait(&drained[stage], parity ^ 1);
    for (int piece = 0; piece < PIECES; ++piece) {
      rows[stage][piece][t - 32] = in[32 * item + t];
      if (piece == PIECES - 1) mbarrier_arrive(&filled[stage]);
    }
    advance();
  };
  if (t < 32) {
    use();
    for (int i = 1; i < n; ++i) use();
  } else {
    fill();
    for (int i = 1; i < n; ++i) fill();
  }
}
