// With cta_group::2, both blocks must be done before either frees.
// RUN: %repairs tmem --grid=2 --cluster=2
#include "tmem.cuh"

KERNEL(32) {
  __shared__ unsigned slot;
  tmem_alloc<2>(&slot, 32);
  cluster_sync();
  const unsigned base = slot;
  tmem_store(base, in[threadIdx.x]);
  tmem_wait_store();
  out[blockIdx.x * 32 + threadIdx.x] = tmem_load(base);
  tmem_wait_load();
  tmem_sync();
  NEEDED(cluster_sync();)
  tmem_dealloc<2>(base, 32);
}
