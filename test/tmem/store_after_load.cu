// A load whose register is still unused needs its wait. Once it is used, only the letter asks for one.
// RUN: %repairs tmem -DREPLACEMENT=7
// RUN: %leaves_alone -DREPLACEMENT=old+1
// RUN: %repairs tmem -DREPLACEMENT=old+1 --strict
#include "tmem.cuh"

KERNEL(32) {
  __shared__ unsigned slot;
  const unsigned base = tmem_begin(&slot, 32);
  tmem_store(base, in[threadIdx.x]);
  tmem_wait_store();
  const int old = tmem_load(base);
  NEEDED(tmem_wait_load();)
  tmem_store(base, REPLACEMENT);
  tmem_wait_store();
  tmem_wait_load();
  out[threadIdx.x] = old;
  tmem_end(base, 32);
}
