// Not even one thread's own store and load are ordered without a wait.
// RUN: %repairs tmem
// RUN: %repairs tmem -O0
#include "tmem.cuh"

KERNEL(128) {
  __shared__ unsigned slot;
  const unsigned base = tmem_begin(&slot, 32);
  tmem_store(tmem_at(base, 3), in[threadIdx.x]);
  NEEDED(tmem_wait_store();)
  out[threadIdx.x] = tmem_load(tmem_at(base, 3));
  tmem_wait_load();
  tmem_end(base, 32);
}
