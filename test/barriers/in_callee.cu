// The hazard lies in a function that must stay a call, and that two kernels could share.
// RUN: %repairs race
// RUN: %repairs race -O0 -g
// RUN: FileCheck %s < %t.repaired.ptx
// CHECK: call.uni {{.*}}mirror

__device__ __attribute__((noinline)) int mirror(int *slots, int value) {
  slots[threadIdx.x] = value;
  NEEDED(__syncthreads();)
  return slots[63 - threadIdx.x];
}

KERNEL(64) {
  __shared__ int slots[64];
  out[threadIdx.x] = mirror(slots, in[threadIdx.x]);
}
