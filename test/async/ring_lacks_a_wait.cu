// Either side of a ring gets its wait back, however the stage is counted.
// RUN: %repairs async,race,deadlock --n=8 -DLEFT_OUT=1 -DSLOTS=3 | FileCheck %s -DRING=filled -DPARITY=0
// RUN: %repairs async,race,deadlock --n=8 -DLEFT_OUT=2 -DSLOTS=3 -O0 | FileCheck %s -DRING=drained -DPARITY=1
// CHECK: inserted mbarrier.try_wait.parity on the mbarrier '[[RING]][0]' and the next 2 of its ring in turn, first for parity [[PARITY]]
// CHECK-NOT: inserted
//
// No wait is added if its phase may never end, or if the next can end before a lane has looked.
// DEFINE: %{warns} = %ptx -O2 %plugin -DLEFT_OUT=1 -DSLOTS=2 %s -o %t
// RUN: %{warns} "-DROUNDS=n + (n == 77)" 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{warns} -DSPARE=4 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{warns} -DREADERS=32 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{warns} -DLAGS=77 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT: warning: {{.*}} it needs a wait on the mbarrier 'filled[{{.}}]', here for parity 0
#include "sync.cuh"

#ifndef ROUNDS
#define ROUNDS n
#endif
#ifndef SPARE
#define SPARE 0
#endif
#ifndef READERS
#define READERS 64
#endif

WRAPPER int pick(const int *row, int t) { return row[t ^ 1]; }

KERNEL(96) {
  __shared__ __align__(16) int rows[SLOTS][64];
  __shared__ Mbarrier filled[SLOTS], drained[SLOTS];
  const int t = threadIdx.x;
  for (int s = 0; t == 0 && s < SLOTS; ++s) mbarrier_init(&filled[s], 1), mbarrier_init(&drained[s], READERS);
  __syncthreads();
  if (t == 64) {
#ifdef LAGS
    // The readers arrive here only once they are past the missing wait.
    if (n == LAGS) mbarrier_wait(&drained[0], 0);
#endif
    for (int i = 0; i < n; ++i) {
      STEP(2, mbarrier_wait(&drained[i % SLOTS], ~(i / SLOTS) & 1);)
      mbarrier_expect(&filled[i % SLOTS], sizeof rows[0] + (n == 77 ? SPARE : 0));
      bulk_load(rows[i % SLOTS], in + 64 * i, sizeof rows[0], &filled[i % SLOTS]);
    }
  } else if (t < 64) {
    for (int i = 0, stage = 0, parity = 0; i < ROUNDS; ++i) {
      STEP(1, mbarrier_wait(&filled[stage], parity);)
      const int value = pick(rows[stage], t);
      out[64 * i + t] = value;
      if (t < READERS) mbarrier_arrive(&drained[stage]);
      if (++stage == SLOTS) stage = 0, parity ^= 1;
    }
  }
}
