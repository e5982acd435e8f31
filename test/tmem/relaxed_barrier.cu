// A relaxed cluster barrier orders tensor memory between the two tcgen05 fences, and only there.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence -DLEFT_OUT=0 %s -o %t 2>&1 | count 0
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DLEFT_OUT=1 %s -o %t 2>&1 | FileCheck %s -DFENCE=before
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DLEFT_OUT=2 %s -o %t 2>&1 | FileCheck %s -DFENCE=after
// CHECK: inserted tcgen05.fence::[[FENCE]]_thread_sync
// CHECK-NOT: inserted
#include "tmem.cuh"

KERNEL(256) {
  __shared__ unsigned slot;
  const unsigned t = threadIdx.x, base = tmem_begin(&slot, 32);
  if (t < 128) tmem_store(tmem_at(base, 0), in[t]), tmem_wait_store();
  STEP(1, tmem_fence_before();)
  cluster_arrive_relaxed();
  cluster_wait();
  STEP(2, tmem_fence_after();)
  if (t >= 128) out[t] = tmem_load(tmem_at(base, 0)), tmem_wait_load();
  tmem_end(base, 32);
}
