// A repair has a source form, between statements. With the edits made, nothing is left to find.
// DEFINE: %{check} = %ptx %plugin -I%S/Inputs -mllvm -warpfence-mode=check -mllvm -warpfence-layout=off
// RUN: rm -rf %t && mkdir %t
// RUN: %{check} -w -mllvm=-warpfence-report=%t/reports %s -o /dev/null
// RUN: %python %S/Inputs/apply_fixes.py %t/reports %s > %t/fixed.cu
// RUN: grep -v '^ *//' %t/fixed.cu | FileCheck %s
// RUN: %{check} -Werror %t/fixed.cu -o %t/fixed.ptx
// RUN: ptxas -arch=%{arch} -O0 %t/fixed.ptx -o %t/fixed.cubin

#include "library.cuh"
#define GLOBAL(name) __global__ __launch_bounds__(64) void name(const int *in, int *out, int n)
#define SHOW(i) out[i] = tile[63 - (i)]

// CHECK-LABEL: at_the_call
GLOBAL(at_the_call) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  // CHECK: __syncthreads(); out[threadIdx.x] = 2 * mirrored(tile);
  out[threadIdx.x] = 2 * mirrored(tile);
}

// CHECK-LABEL: before_a_macro
GLOBAL(before_a_macro) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  // CHECK: __syncthreads(); SHOW(threadIdx.x);
  SHOW(threadIdx.x);
}

// CHECK-LABEL: before_a_pragma
GLOBAL(before_a_pragma) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  // CHECK:      __syncthreads();
  // CHECK-NEXT: #pragma unroll
#pragma unroll
  for (int i = 0; i < 4; ++i) out[64 * i + threadIdx.x] = tile[i];
}

__device__ void step(int *tile, int i) {
  const int next = tile[(threadIdx.x + 33) % 64];
  __syncthreads();
  tile[threadIdx.x] = next + i;
}

// CHECK-LABEL: with_braces
GLOBAL(with_braces) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  // CHECK: ++i) { {{__syncthreads\(\); step\(tile, i\);|step\(tile, i\); __syncthreads\(\);}} }
  for (int i = 0; i < n; ++i) step(tile, i);
  out[threadIdx.x] = tile[threadIdx.x];
}

// CHECK-LABEL: round_a_test
GLOBAL(round_a_test) {
  __shared__ int left;
  if (threadIdx.x == 0) left = n;
  // CHECK: __syncthreads();
  for (int i = 0; i < left; ++i) {
    __syncthreads();
    if (threadIdx.x == 0) left = in[i];
  }
}

// CHECK-LABEL: in_a_warp
__global__ __launch_bounds__(32) void in_a_warp(const int *in, int *out) {
  __shared__ int tile[32];
  tile[threadIdx.x] = in[threadIdx.x];
  // CHECK: __syncwarp(); out
  out[threadIdx.x] = tile[threadIdx.x ^ 1];
}

// CHECK-LABEL: wait_first
GLOBAL(wait_first) {
  __shared__ int tile[64];
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared_address(tile + threadIdx.x)), "l"(in));
  // CHECK: asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory"); __syncthreads(); out
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

// CHECK-LABEL: named
__global__ __launch_bounds__(128) void named(const int *in, int *out, int n) {
  __shared__ int tile[64];
  if (threadIdx.x < 64) {
    for (int i = 0; i < n; ++i) {
      tile[threadIdx.x] = in[i];
      // CHECK: asm volatile("bar.sync 1, 64;" ::: "memory"); out
      out[threadIdx.x] += tile[63 - threadIdx.x];
      asm volatile("bar.sync 1, 64;" ::: "memory");
    }
  }
  __syncthreads();
  out[128 + threadIdx.x] = tile[0];
}

// CHECK-LABEL: in_a_branch
GLOBAL(in_a_branch) {
  __shared__ int tile[48];
  if (threadIdx.x < 48 && n) {
    tile[threadIdx.x] = in[threadIdx.x];
    // CHECK:      asm volatile("barrier.sync 0;" ::: "memory"); out
    // CHECK-NEXT: } else { asm volatile("barrier.sync 0;" ::: "memory"); }
    out[threadIdx.x] = tile[47 - threadIdx.x];
  }
  __syncthreads();
  out[64 + threadIdx.x] = tile[0];
}
