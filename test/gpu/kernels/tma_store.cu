// The block fills a tile and one thread stores it with the TMA, which needs a fence, barriers and a wait.
// CHECK-DAG: fence.proxy.async.shared::cta
// CHECK-DAG: {{bar(rier)?(.cta)?.sync}}
// CHECK: cp.async.bulk.global.shared::cta
#include "kernel.cuh"

__device__ inline void wait_until_read() { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }

KERNEL(256, tma_store) {
  constexpr unsigned size = 1024;
  __shared__ alignas(128) int tile[size];
  const unsigned t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = tile_start(size, round, rounds);
    for (unsigned i = 0; i < size; i += 256) tile[i + t] = in[start + i + t] + round;
    SYNC(fence_async_proxy(); __syncthreads());
    if (t == 0) {
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(out + start),
                   "r"(shared_address(tile)), "n"(sizeof tile)
                   : "memory");
      asm volatile("cp.async.bulk.commit_group;" ::: "memory");
      SYNC(wait_until_read());
    }
    SYNC(__syncthreads());
  }
  if (t == 0) asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}
