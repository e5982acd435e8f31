// The allocation is passed on by a relaxed barrier, and one elected lane issues each product, whatever n is.
// DEFINE: %{say} = %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence -mllvm -warpfence-layout=off
// RUN: %{say} %s -o %t 2>&1 | count 0
#include "tmem.cuh"

WRAPPER bool elected() {
  int is;
  PTX("{ .reg .pred p; elect.sync _|p, -1; selp.b32 %0, 1, 0, p; }", "=r"(is) :);
  return is;
}

KERNEL(64) {
  __shared__ __align__(128) int a[1024], b[128];
  __shared__ Mbarrier done;
  __shared__ unsigned slot;
  if (threadIdx.x == 0) mbarrier_init(&done, 1), mbarrier_init_fence();
  if (threadIdx.x >= 32) tmem_alloc(&slot, 32);
  cluster_arrive_relaxed();
  cluster_wait();
  const unsigned base = slot;
  for (int i = 0; threadIdx.x < 32 && i < n; ++i) {
    if (elected()) {
      if (n > 2 * i + (1 << 30) / n && n % 7 == 3 && n % 11 == 5) tmem_mma(base, a, b, 1);
      tmem_mma(base, a, b, i);
    }
    if (elected()) tmem_commit(&done);
    mbarrier_wait(&done, i & 1);
  }
  tmem_end(base, 32);
}
