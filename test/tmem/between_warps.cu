// Warps 0 and 4 share lanes. The barrier comes with both fences, which alone only the letter asks for.
// RUN: %repairs tmem -DLEFT_OUT=1
// RUN: FileCheck %s < %t.repaired.ptx
// RUN: %leaves_alone -DLEFT_OUT=2
// RUN: %repairs tmem -DLEFT_OUT=2 --strict
// RUN: %repairs tmem -DLEFT_OUT=3
// CHECK: tcgen05.wait::st
// CHECK: tcgen05.fence::before_thread_sync
// CHECK: {{bar|barrier}}.sync
// CHECK: tcgen05.fence::after_thread_sync
// CHECK: tcgen05.ld
#include "tmem.cuh"

KERNEL(256) {
  __shared__ unsigned slot;
  const unsigned base = tmem_begin(&slot, 32), half = threadIdx.x / 128;
  if (half == 0) {
    tmem_store(tmem_at(base, 0), in[threadIdx.x]);
    STEP(3, tmem_wait_store();)
  }
  STEP(1, STEP(2, tmem_fence_before();) __syncthreads(); STEP(2, tmem_fence_after();))
  if (half == 1) {
    out[threadIdx.x] = tmem_load(tmem_at(base, 0));
    tmem_wait_load();
  }
  tmem_end(base, 32);
}
