// The address is read before `alloc` has stored it, or the memory is freed while other warps use it.
// RUN: %repairs race -DLEFT_OUT=1
// RUN: %repairs tmem -DLEFT_OUT=2
#include "tmem.cuh"

KERNEL(64) {
  __shared__ unsigned slot;
  if (threadIdx.x < 32) tmem_alloc(&slot, 64);
  STEP(1, tmem_sync();)
  const unsigned base = slot;
  tmem_store(tmem_at(base, 40), in[threadIdx.x]);
  tmem_wait_store();
  out[threadIdx.x] = tmem_load(tmem_at(base, 40));
  tmem_wait_load();
  STEP(2, tmem_sync();)
  if (threadIdx.x < 32) tmem_dealloc(base, 64);
}
