// Each block reads what the block at the other end of the grid stores.
// RUN: %ptx %plugin %s -o %t.ptx 2>&1 | FileCheck %s
// CHECK: warning: warpfence: {{.*}} no barrier orders two blocks

KERNEL(64) {
  const unsigned t = threadIdx.x;
  scratch[blockIdx.x * 64 + t] = in[blockIdx.x * 64 + t];
  out[blockIdx.x * 64 + t] = scratch[(gridDim.x - 1 - blockIdx.x) * 64 + t];
}
