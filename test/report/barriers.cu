// In check mode the report says of each barrier in the source whether it is proved never to hang.
// RUN: rm -rf %t && %ptx -O2 %plugin -mllvm -warpfence-mode=check -mllvm -warpfence-report=%t \
// RUN:   -Rpass-analysis=warpfence -w %s -o /dev/null
// RUN: cat %t/*.json | FileCheck %s

#include <warpfence/controls.h>

__device__ void meet() { __syncthreads(); }

// CHECK-LABEL: "symbol": "uniform"
// CHECK: "barriers": [
// CHECK: "line": [[#@LINE-4]],
// CHECK: "in_callee": true
// CHECK-NEXT: "proved": true
extern "C" __global__ void uniform(int n) {
  if (n) meet();
}

// CHECK-LABEL: "symbol": "by_one_way_only"
// CHECK: "proved": false
extern "C" __global__ void by_one_way_only(const int *in) {
  meet();
  if (in[threadIdx.x]) meet();
}

// CHECK-LABEL: "symbol": "whole_warp"
// CHECK: "in_callee": false
// CHECK-NEXT: "proved": true
extern "C" __global__ void WARPFENCE_BLOCK(64, 1, 1) whole_warp() {
  if (threadIdx.x < 32) __syncwarp();
}

// CHECK-LABEL: "symbol": "before_a_signal"
// CHECK: "proved": false
extern "C" __global__ void before_a_signal(volatile int *flag) {
  while (threadIdx.x == 32 && !*flag) {}
  meet();
  if (threadIdx.x == 0) *flag = 1;
}
