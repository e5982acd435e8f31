// Two warps meet in reserved shared memory, as a wide tile of cooperative groups does. The flag's index comes
// from a recursion, and one lane acquires for its warp.
// RUN: %repairs race
__device__ unsigned depth_of(unsigned count) { return count == 1 ? 0 : 1 + depth_of(count / 2); }

KERNEL(64) {
  unsigned *words;
  asm("{ .reg .u32 a; .reg .u64 b; mov.u32 a, %%reserved_smem_offset_1; cvt.u64.u32 b, a; cvta.shared.u64 "
      "%0, b; }"
      : "=l"(words));
  unsigned *flag = words + depth_of(8), *slots = words + 8;
  const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (threadIdx.x == 0) *flag = 0;
  __syncthreads();
  if (lane == 31) slots[warp] = in[warp];
  NEEDED(__syncwarp();)
  unsigned before = 0;
  if (lane == 0)
    asm volatile("atom.or.acq_rel.cta.b32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(flag), "r"(1U << warp)
                 : "memory");
  before = __nvvm_shfl_sync_idx_i32(~0U, before, 0, 31);
  if (before && lane == 0) out[0] = slots[0] + slots[1];
}
