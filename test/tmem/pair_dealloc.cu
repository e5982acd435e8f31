// With cta_group::2, both blocks must have started before either allocates, and be done before either frees.
// RUN: %repairs tmem --grid=2 --cluster=2 -DLEFT_OUT=2
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DLEFT_OUT=1 %s -o %t 2>&1 | FileCheck %s
// CHECK: allocates tensor memory with block {{.}} here before that block may have started; inserted barrier.cluster.arrive.relaxed
#include "tmem.cuh"

KERNEL(32) {
  __shared__ unsigned slot;
  STEP(1, cluster_arrive_relaxed(); cluster_wait();)
  tmem_alloc<2>(&slot, 32);
  cluster_sync();
  const unsigned base = slot;
  tmem_store(base, in[threadIdx.x]);
  tmem_wait_store();
  out[blockIdx.x * 32 + threadIdx.x] = tmem_load(base);
  tmem_wait_load();
  tmem_sync();
  STEP(2, cluster_sync();)
  tmem_dealloc<2>(base, 32);
}
