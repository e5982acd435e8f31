// Warps that own different lanes, and warps that share lanes but not columns, need no barrier.
// RUN: %leaves_alone
// RUN: %leaves_alone --strict
#include "tmem.cuh"

KERNEL(256) {
  __shared__ unsigned slot;
  const unsigned base = tmem_begin(&slot, 32), mine = tmem_at(base, threadIdx.x / 128 * 16);
  for (int round = 0; round < n; ++round) {
    tmem_store(mine + round % 16, in[round * 256 + threadIdx.x]);
    tmem_wait_store();
    out[threadIdx.x] += tmem_load(mine + round % 16);
    tmem_wait_load();
  }
  tmem_end(base, 32);
}
