// Two warpgroups write both operands of a wgmma with plain stores, and each multiplies them.
// CHECK: fence.proxy.async.shared::cta
// CHECK: {{bar(rier)?(.cta)?.sync}}
// CHECK: wgmma.mma_async
#include "kernel.cuh"

// An unswizzled operand whose 8x16-byte core matrices lie 128 bytes apart along K and 256 along M or N.
__device__ inline unsigned long long describe(const int *operand) {
  return ((shared_address(operand) & 0x3FFFF) >> 4) | ((128ULL >> 4) << 16) | ((256ULL >> 4) << 32);
}

KERNEL(256, wgmma_operand) {
  __shared__ alignas(128) int a[64 * 32 / 4];
  __shared__ alignas(128) int b[8 * 32 / 4];
  const unsigned t = threadIdx.x;
  int d[4] = {};
  for (int round = 0; round < rounds; ++round) {
    const int *tile = in + tile_start(1024, round, rounds);
    a[t] = tile[t];
    a[t + 256] = tile[t + 256];
    if (t < 64) b[t] = tile[t + 512];
    SYNC(fence_async_proxy(); __syncthreads());
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %5, 1;"
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                 : "l"(describe(a)), "l"(describe(b)));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;"
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])::"memory");
    SYNC(__syncthreads());
  }
  for (unsigned i = 0; i < 4; ++i) out[(blockIdx.x * 1024) + (i * 256) + t] = d[i];
}
