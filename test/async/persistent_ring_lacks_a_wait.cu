// A ring in dynamic memory, whose stage is carried from tile to tile through calls, gets its waits back.
// DEFINE: %{run} = async,race,deadlock --n=3 --shared=1024
// RUN: %repairs %{run} -DLEFT_OUT=1 | FileCheck %s -DAT=768 -DPARITY=0
// RUN: %repairs %{run} -DLEFT_OUT=2 -O0 | FileCheck %s -DAT=776 -DPARITY=1
// CHECK: inserted mbarrier.try_wait.parity on the mbarrier at byte [[AT]] of 'memory' and the next 2 of its ring in turn, first for parity [[PARITY]]
// CHECK-NOT: inserted
//
// A tensor map hides the bytes, so the kernel's own count of them is trusted.
// DEFINE: %{build} = %ptx -O2 %plugin -Rpass=warpfence -DLEFT_OUT=1 %s -o %t
// RUN: %{build} -DTENSOR_MAP 2>&1 | FileCheck %s -DAT=768 -DPARITY=0
//
// For some inputs, each of these has an item that is never signalled, or is signalled in another slot.
// RUN: %{build} "-DSTEPS=(n + (tile == 77))" 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{build} "-DSKIPS=n == 77" 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{build} "-DRESTARTS=tile == 77" 2>&1 | FileCheck %s --check-prefix=LEFT
// RUN: %{build} -DTENSOR_MAP "-DCOPIES=tile != 77" 2>&1 | FileCheck %s --check-prefix=LEFT
// The mbarriers' offset is not known if the memory is aligned further at run time.
// RUN: %{build} -DALIGNMENT=128 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT-NOT: inserted mbarrier
// LEFT: warning: {{.*}} it needs a wait on the mbarrier
// LEFT-NOT: inserted mbarrier
#include "sync.cuh"

#ifndef STEPS
#define STEPS n
#endif
#ifndef SKIPS
#define SKIPS false
#endif
#ifndef RESTARTS
#define RESTARTS false
#endif
#ifndef COPIES
#define COPIES true
#endif
#ifndef ALIGNMENT
#define ALIGNMENT 16
#endif

struct Ring {
  int rows[3][64];
  struct {
    Mbarrier filled, drained;
  } stages[3];
};

struct Cursor {
  int stage = 0, parity = 0;
  __device__ void advance() {
    if (++stage == 3) stage = 0, parity ^= 1;
  }
};

static __device__ void fetch(int *to, const int *from, Mbarrier *m) {
#ifdef TENSOR_MAP
  PTX("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0}], [%2];", : "r"(shared_address(to)),
      "l"(from), "r"(shared_address(m)));
#else
  bulk_load(to, from, 256, m);
#endif
}

static __device__ void load(Ring &ring, Cursor &at, const int *in, int tile, int n) {
  if (RESTARTS) at.stage = 0;
  for (int k = 0; k < n; ++k, at.advance()) {
    if (k && SKIPS) continue;
    STEP(2, mbarrier_wait(&ring.stages[at.stage].drained, at.parity ^ 1);)
    mbarrier_expect(&ring.stages[at.stage].filled, 256);
    if (COPIES) fetch(ring.rows[at.stage], in + 64 * (tile + k), &ring.stages[at.stage].filled);
  }
}

static __device__ void use(Ring &ring, Cursor &at, int *out, int tile, int n) {
  for (int k = 0; k < STEPS; ++k, at.advance()) {
    STEP(1, mbarrier_wait(&ring.stages[at.stage].filled, at.parity);)
    out[64 * (tile * n + k) + threadIdx.x] = ring.rows[at.stage][threadIdx.x ^ 1];
    mbarrier_arrive(&ring.stages[at.stage].drained);
  }
}

KERNEL(96) {
  extern __shared__ __align__(16) char memory[];
  Ring &ring = *(Ring *)(((unsigned long long)memory + ALIGNMENT - 1) & -(unsigned long long)ALIGNMENT);
  for (int s = 0; threadIdx.x == 0 && s < 3; ++s)
    mbarrier_init(&ring.stages[s].filled, 1), mbarrier_init(&ring.stages[s].drained, 64);
  __syncthreads();
  Cursor at;
  if (threadIdx.x == 64)
    for (int tile = blockIdx.x; tile < n; tile += gridDim.x) load(ring, at, in, tile, n);
  else if (threadIdx.x < 64)
    for (int tile = blockIdx.x; tile < n; tile += gridDim.x) use(ring, at, out, tile, n);
}
