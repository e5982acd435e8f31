// Two accumulating products are pipelined. Their operands need a proxy fence, and their result a commit.
// RUN: %leaves_alone -DLEFT_OUT=0
// RUN: %leaves_alone -DLEFT_OUT=0 --strict
// RUN: %repairs proxy -DLEFT_OUT=1
// RUN: %warns tmem -DLEFT_OUT=2
#include "tmem.cuh"

KERNEL(128) {
  __shared__ __align__(128) int a[1024], b[128];
  __shared__ Mbarrier done;
  __shared__ unsigned slot;
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&done, 1);
  const unsigned base = tmem_begin(&slot, 32);
  for (int i = t; i < 1024; i += 128) a[i] = in[i];
  b[t] = t;
  STEP(1, proxy_fence();)
  __syncthreads();
  if (t == 0) {
    tmem_mma(base, a, b, 0);
    tmem_mma(base, a, b, 1);
    STEP(2, tmem_commit(&done);)
  }
  STEP(2, mbarrier_wait(&done, 0);)
  tmem_sync();
  out[t] = tmem_load(tmem_at(base, 15));
  tmem_wait_load();
  tmem_end(base, 32);
}
