// Unfolding this recursion would exceed the limit on size, and leave the kernel unchecked.
// RUN: %ptx -O1 %plugin -Rpass=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// CHECK: reads 'cells{{.*}} inserted
__device__ int ways(int n) {
  return n < 2 ? n
               : ways(n - 1) + ways(n - 2) + ways(n - 3) + ways(n - 4) + ways(n - 5) + ways(n - 6) +
                     ways(n - 7);
}

KERNEL(64) {
  __shared__ int cells[64];
  cells[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = cells[63 - threadIdx.x] + ways(60);
}
