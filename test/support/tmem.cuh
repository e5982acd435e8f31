// tcgen05 in inline PTX. `Group` is the cta_group.
#pragma once

#include "sync.cuh"

template <int Group = 1> WRAPPER void tmem_alloc(unsigned *slot, unsigned columns) {
  PTX("tcgen05.alloc.cta_group::%2.sync.aligned.shared::cta.b32 [%0], %1;", : "r"(shared_address(slot)),
      "r"(columns), "n"(Group));
}
template <int Group = 1> WRAPPER void tmem_dealloc(unsigned base, unsigned columns) {
  PTX("tcgen05.dealloc.cta_group::%2.sync.aligned.b32 %0, %1;", : "r"(base), "r"(columns), "n"(Group));
}
WRAPPER void tmem_relinquish() { PTX("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;", :); }

// The first lane that this thread's warp can reach, at a column of the allocation.
WRAPPER unsigned tmem_at(unsigned base, unsigned column) {
  return base + (threadIdx.x / 32 % 4 * 32 << 16) + column;
}

WRAPPER void tmem_store(unsigned address, int value) {
  PTX("tcgen05.st.sync.aligned.32x32b.x1.b32 [%0], {%1};", : "r"(address), "r"(value));
}
WRAPPER int tmem_load(unsigned address) {
  int value;
  PTX("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1];", "=r"(value) : "r"(address));
  return value;
}
WRAPPER void tmem_wait_load() { PTX("tcgen05.wait::ld.sync.aligned;", :); }
WRAPPER void tmem_wait_store() { PTX("tcgen05.wait::st.sync.aligned;", :); }
WRAPPER void tmem_fence_before() { PTX("tcgen05.fence::before_thread_sync;", :); }
WRAPPER void tmem_fence_after() { PTX("tcgen05.fence::after_thread_sync;", :); }
WRAPPER void tmem_sync() {
  tmem_fence_before();
  __syncthreads();
  tmem_fence_after();
}

// 128 rows by 16 columns. `a` is 1024 words and `b` is 128.
WRAPPER void tmem_mma(unsigned sums, const int *a, const int *b, int accumulate) {
  const unsigned shape = 16 / 8 << 17 | 128 / 16 << 24;
  PTX("{ .reg .pred p; setp.ne.b32 p, %4, 0; tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, p; }", : "r"(sums),
      "l"(descriptor(a)), "l"(descriptor(b)), "r"(shape), "r"(accumulate));
}
// 128 rows by 8 columns. `from` is 1024 words.
WRAPPER void tmem_copy(unsigned to, const int *from) {
  PTX("tcgen05.cp.cta_group::1.128x256b [%0], %1;", : "r"(to), "l"(descriptor(from)));
}
WRAPPER void tmem_commit(Mbarrier *m) {
  PTX("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%0];", : "r"(
                                                                                         shared_address(m)));
}

// Warp 0 allocates and frees for the block, in step with everything else.
WRAPPER unsigned tmem_begin(unsigned *slot, unsigned columns) {
  if (threadIdx.x < 32) tmem_alloc(slot, columns);
  tmem_sync();
  return *slot;
}
WRAPPER void tmem_end(unsigned base, unsigned columns) {
  tmem_sync();
  if (threadIdx.x < 32) tmem_dealloc(base, columns);
}
