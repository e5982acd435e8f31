// Conditions on the block and on an argument hold for all threads, so the barrier can stay inside them.
// RUN: %repairs race --grid=2 | FileCheck %s
// CHECK: block=1

KERNEL(64) {
  __shared__ int slots[64];
  if (blockIdx.x == 1 && n > 2) {
    slots[threadIdx.x] = in[threadIdx.x];
    NEEDED(__syncthreads();)
    out[threadIdx.x] = slots[63 - threadIdx.x];
  }
}
