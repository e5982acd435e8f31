// tcgen05.cp reads shared memory through the async proxy.
// RUN: %repairs proxy
#include "tmem.cuh"

KERNEL(128) {
  __shared__ __align__(128) int factors[1024];
  __shared__ Mbarrier copied;
  __shared__ unsigned slot;
  if (threadIdx.x == 0) mbarrier_init(&copied, 1);
  for (int part = 0; part < 8; ++part) factors[part * 128 + threadIdx.x] = in[part];
  NEEDED(proxy_fence();)
  const unsigned base = tmem_begin(&slot, 32);
  if (threadIdx.x == 0) {
    tmem_copy(base + 8, factors);
    tmem_commit(&copied);
  }
  mbarrier_wait(&copied, 0);
  tmem_fence_after();
  out[threadIdx.x] = tmem_load(tmem_at(base, 9));
  tmem_wait_load();
  tmem_end(base, 32);
}
