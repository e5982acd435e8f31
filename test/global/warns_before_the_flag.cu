// A flag orders nothing that both blocks do before they read it.
// RUN: %warns race --grid=2 | FileCheck %s
// CHECK: no barrier orders two blocks

KERNEL(32) {
  scratch[32 + blockIdx.x * 32 + threadIdx.x] = in[threadIdx.x];
  out[blockIdx.x * 32 + threadIdx.x] = scratch[32 + (blockIdx.x ^ 1) * 32 + threadIdx.x];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(scratch, 1) == gridDim.x - 1) scratch[1] = 1;
}
