// What the plugin cannot see into makes the kernel incomplete and leaves it as it was, with no warning.
// DEFINE: %{kind} =
// DEFINE: %{check} = %ptx -O2 -fgpu-rdc -D%{kind} %s -o %t.ptx && \
// DEFINE:   %ptx -O2 -fgpu-rdc -D%{kind} %plugin -Werror -Rpass-missed=warpfence %s -o %t.after.ptx 2>&1 | FileCheck %s && \
// DEFINE:   diff %t.ptx %t.after.ptx
// REDEFINE: %{kind} = RECURSION
// RUN: %{check}
// REDEFINE: %{kind} = INDIRECT
// RUN: %{check}
// REDEFINE: %{kind} = EXTERNAL
// RUN: %{check}
// REDEFINE: %{kind} = UNKNOWN_ASM
// RUN: %{check}
// REDEFINE: %{kind} = BROKEN_ASM
// RUN: %{check}
// CHECK: remark: warpfence: {{.*}}[-Rpass-missed=warpfence]

#if defined(RECURSION)
__device__ void touch(int *slot, int depth) {
  if (depth > 1) touch(slot, depth - 2);
  if (depth > 0) touch(slot, depth - 1);
  *slot += depth;
}
#elif defined(INDIRECT)
__device__ void (*touch)(int *slot, int value);
#elif defined(EXTERNAL)
__device__ void touch(int *slot, int value);
#elif defined(UNKNOWN_ASM)
WRAPPER void touch(int *slot, int value) { asm volatile("frob.shared.b32 [%0], %1;" ::"r"(shared_address(slot)), "r"(value)); }
#else
WRAPPER void touch(int *slot, int value) { asm volatile("{{ @! st.shared [%0, %1" ::"r"(shared_address(slot)), "r"(value)); }
#endif

KERNEL(64) {
  __shared__ int slots[64];
  slots[threadIdx.x] = 0;
  __syncthreads();
  touch(&slots[threadIdx.x], n);
  __syncthreads();
  out[threadIdx.x] = slots[63 - threadIdx.x];
}
