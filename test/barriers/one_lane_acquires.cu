// One lane acquires a flag, and a shuffle tells its warp. Without the shuffle, the other lanes have not waited.
// DEFINE: %{build} = %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx
// RUN: %{build} -DTELL='before = __nvvm_shfl_sync_idx_i32(~0U, before, 0, 31)' 2>&1 | count 0
// RUN: %{build} -DTELL='before |= warp' 2>&1 | FileCheck %s
// Nor have they before the shuffle, or if they ask another lane.
// RUN: %{build} -DTELL='out[64 + threadIdx.x] = slots[0]; before = __shfl_sync(~0U, before, 0)' 2>&1 | FileCheck %s
// RUN: %{build} -DTELL='before = __shfl_xor_sync(~0U, before, 1) | warp' 2>&1 | FileCheck %s
// CHECK: reads 'slots{{.*}} inserted

KERNEL(64) {
  __shared__ unsigned flag, slots[2];
  const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (lane == 0) slots[warp] = in[warp];
  __syncwarp();
  unsigned before = 0;
  if (lane == 0)
    asm volatile("atom.or.acq_rel.cta.b32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(&flag), "r"(1U << warp)
                 : "memory");
  TELL;
  if (before) out[lane] = slots[lane % 2];
}
