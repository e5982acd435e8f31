// The ids and counts of inserted barriers rest on facts.
// RUN: %ptx -O2 %plugin -w %s -o - | FileCheck %s
#include "sync.cuh"

#include <warpfence/warpfence.h>

// An id in a register would make ptxas reserve all 16.
// CHECK-LABEL: .entry per_group(
// CHECK-DAG: bar.sync 1, 64
// CHECK-DAG: bar.sync 2, 64
// CHECK-DAG: bar.sync 3, 64
extern "C" __global__ WARPFENCE_BLOCK(192, 1, 1) void per_group(const int *in, int *out) {
  __shared__ int slots[192];
  const unsigned t = threadIdx.x;
  if (in[t / 64]) {
    slots[t] = t;
    out[t] = slots[t ^ 32];
  }
  __syncthreads();
}

// The user's id may be 0 or 1, so the block's new barrier takes 2.
// CHECK-LABEL: .entry computed_id(
// CHECK: bar.sync 2;
extern "C" __global__ WARPFENCE_BLOCK(128, 1, 1) void computed_id(int *out, int n) {
  __shared__ int slots[128];
  __syncthreads();
  if (threadIdx.x < 64) named_sync(n & 1, 64);
  slots[threadIdx.x] = n + threadIdx.x;
  out[threadIdx.x] = slots[127 - threadIdx.x];
}

// With n == 0 this may be launched with 64 threads, so the user's count proves nothing.
// CHECK-LABEL: .entry count_may_not_run(
// CHECK: st.shared
// CHECK-NOT: bar.sync {{[0-9]+}}, 128
// CHECK: ld.shared
extern "C" __global__ void count_may_not_run(int *out, int n) {
  __shared__ int slots[128];
  const unsigned t = threadIdx.x;
  if (t < 128) {
    slots[t] = t;
    out[t] = slots[t ^ 32];
    if (n) named_sync(1, 128);
  } else {
    named_sync(2, 32);
  }
  __syncthreads();
}
