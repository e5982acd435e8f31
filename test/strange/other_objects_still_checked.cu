// Assembly that is not understood touches one variable, and the race on the other is still found.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// CHECK-DAG: warpfence: {{.*}}'slots{{.*}}inserted
// CHECK-DAG: warpfence: {{.*}}[-Rpass-missed=warpfence]

KERNEL(64) {
  __shared__ int slots[64], other[64];
  asm volatile("frob.shared.b32 [%0];" ::"r"(shared_address(&other[threadIdx.x])));
  slots[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = slots[63 - threadIdx.x];
}
