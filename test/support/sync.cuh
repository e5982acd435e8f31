// Named barriers, flags, mbarriers, asynchronous copies and clusters, as libraries write them: in inline PTX.
#pragma once

#define PTX(text, ...) asm volatile(text : __VA_ARGS__ : "memory")

WRAPPER void named_sync(int id, int threads) { PTX("bar.sync %0, %1;", : "r"(id), "r"(threads)); }
WRAPPER void named_arrive(int id, int threads) { PTX("bar.arrive %0, %1;", : "r"(id), "r"(threads)); }

WRAPPER void store_release(int *flag, int value) {
  PTX("st.release.gpu.b32 [%0], %1;", : "l"(flag), "r"(value));
}
WRAPPER int load_acquire(const int *flag) {
  int value;
  PTX("ld.acquire.gpu.b32 %0, [%1];", "=r"(value) : "l"(flag));
  return value;
}

using Mbarrier = unsigned long long;

WRAPPER void mbarrier_init(Mbarrier *m, int count) {
  PTX("mbarrier.init.shared.b64 [%0], %1;", : "r"(shared_address(m)), "r"(count));
}
WRAPPER void mbarrier_inval(Mbarrier *m) { PTX("mbarrier.inval.shared.b64 [%0];", : "r"(shared_address(m))); }
WRAPPER void mbarrier_arrive(Mbarrier *m) {
  PTX("mbarrier.arrive.shared.b64 _, [%0];", : "r"(shared_address(m)));
}
WRAPPER void mbarrier_expect(Mbarrier *m, int bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", : "r"(shared_address(m)), "r"(bytes));
}
WRAPPER void mbarrier_wait(Mbarrier *m, int parity) {
  PTX("{ .reg .pred done;\nagain: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n@!done bra again; }", : "r"(shared_address(m)),
      "r"(parity));
}

WRAPPER void copy_async(int *to, const int *from) {
  PTX("cp.async.ca.shared.global [%0], [%1], 4;", : "r"(shared_address(to)), "l"(from));
}
WRAPPER void copy_commit() { PTX("cp.async.commit_group;", :); }
template <int Left> WRAPPER void copy_wait() { PTX("cp.async.wait_group %0;", : "n"(Left)); }
WRAPPER void copy_arrive(Mbarrier *m) {
  PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", : "r"(shared_address(m)));
}

WRAPPER void bulk_load(int *to, const int *from, int bytes, Mbarrier *m) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", : "r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(m)));
}
WRAPPER void bulk_multicast(int *to, const int *from, int bytes, Mbarrier *m, unsigned short ranks) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;",
      : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(m)), "h"(ranks));
}
WRAPPER void bulk_store(int *to, const int *from, int bytes) {
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;", : "l"(to), "r"(shared_address(from)),
      "r"(bytes));
}
WRAPPER void bulk_commit() { PTX("cp.async.bulk.commit_group;", :); }
template <int Left> WRAPPER void bulk_wait() { PTX("cp.async.bulk.wait_group %0;", : "n"(Left)); }
template <int Left> WRAPPER void bulk_wait_read() { PTX("cp.async.bulk.wait_group.read %0;", : "n"(Left)); }
WRAPPER void proxy_fence() { PTX("fence.proxy.async.shared::cta;", :); }

// Of a K-major matrix with no swizzle whose rows are 32 bytes: 8 rows take 256 bytes.
WRAPPER unsigned long long descriptor(const void *matrix) {
  return (shared_address(matrix) & 0x3FFFF) >> 4 | 8ULL << 16 | 16ULL << 32;
}
// `a` is 512 words and `b` is 64.
WRAPPER void wgmma(int (&sums)[4], const int *a, const int *b) {
  PTX("wgmma.fence.sync.aligned;", :);
  PTX("wgmma.mma_async.sync.aligned.m64n8k32.s32.u8.u8 {%0, %1, %2, %3}, %4, %5, 1;", "+r"(sums[0]),
      "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) : "l"(descriptor(a)), "l"(descriptor(b)));
  PTX("wgmma.commit_group.sync.aligned;", :);
}
WRAPPER void wgmma_wait() { PTX("wgmma.wait_group.sync.aligned 0;", :); }

WRAPPER unsigned cluster_rank() { return __nvvm_read_ptx_sreg_cluster_ctarank(); }
WRAPPER unsigned cluster_size() { return __nvvm_read_ptx_sreg_cluster_nctarank(); }
WRAPPER void cluster_arrive() { __nvvm_barrier_cluster_arrive(); }
WRAPPER void cluster_arrive_relaxed() { __nvvm_barrier_cluster_arrive_relaxed(); }
WRAPPER void cluster_wait() { __nvvm_barrier_cluster_wait(); }
WRAPPER void cluster_sync() {
  cluster_arrive();
  cluster_wait();
}
WRAPPER void mbarrier_init_fence() { PTX("fence.mbarrier_init.release.cluster;", :); }
WRAPPER int *in_block(int *pointer, unsigned rank) { return (int *)__nvvm_mapa(pointer, rank); }
WRAPPER unsigned address_in_block(const void *pointer, unsigned rank) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(pointer)), "r"(rank));
  return address;
}
WRAPPER void remote_arrive(Mbarrier *m, unsigned rank) {
  PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", : "r"(address_in_block(m, rank)));
}
WRAPPER void remote_store_async(int *to, int value, Mbarrier *m, unsigned rank) {
  PTX("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];", : "r"(address_in_block(to, rank)),
      "r"(value), "r"(address_in_block(m, rank)));
}
