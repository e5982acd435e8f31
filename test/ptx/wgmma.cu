// RUN: %ptx -O1 %plugin %s -o - | FileCheck %s
#include "sync.cuh"

// A sparse product reads twice as much of B.
// CHECK-LABEL: .entry sparse
// CHECK: fence.proxy.async
// CHECK: bar.sync
// CHECK: wgmma.mma_async.sp
extern "C" __global__ __launch_bounds__(128) void sparse(int *out) {
  __shared__ __align__(128) int a[512], b[128];
  int sums[4] = {};
  if (threadIdx.x == 127) b[127] = 1;
  PTX("wgmma.mma_async.sp.sync.aligned.m64n8k64.s32.u8.u8 {%0, %1, %2, %3}, %4, %5, %6, 0, 1;", "+r"(sums[0]),
      "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) : "l"(descriptor(a)), "l"(descriptor(b)), "r"(0x44444444));
  PTX("wgmma.commit_group.sync.aligned;", :);
  wgmma_wait();
  out[threadIdx.x] = sums[0];
}

// All four warps must run the new wait, so it goes before the branch that two of them take.
// CHECK-LABEL: .entry half_overwrites
// CHECK: wgmma.commit_group
// CHECK-NOT: bra
// CHECK: wgmma.wait_group
// CHECK: bra
// CHECK: st.shared
extern "C" __global__ __launch_bounds__(128) void half_overwrites(const int *in, int *out) {
  __shared__ __align__(128) int a[512], b[64];
  int sums[4] = {};
  wgmma(sums, a, b);
  if (threadIdx.x < 64) b[threadIdx.x] = in[threadIdx.x];
  wgmma_wait();
  out[threadIdx.x] = sums[0];
}
