// What has no source form says why.
// RUN: rm -rf %t && %ptx %plugin -isystem %S/Inputs -mllvm -warpfence-mode=check \
// RUN:   -fdiagnostics-parseable-fixits -mllvm=-warpfence-report=%t %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=fix-it:
// RUN: cat %t/*.json | FileCheck %s --check-prefix=JSON
// JSON:      "fix": null,
// JSON-NEXT: "no_fix": "its place is in a system header"

#include <library.cuh>
#define GLOBAL(name) __global__ __launch_bounds__(64) void name(const int *in, int *out)

GLOBAL(in_the_system) {
  __shared__ int tile[64];
  // CHECK: no_fix.cu:[[@LINE+1]]:{{.*}} warning: {{.*}} at library.cuh:8; {{.*}} in a system header
  out[threadIdx.x] = exchange(tile, in[threadIdx.x]);
}

#define REVERSE(tile)                                                                                        \
  tile[threadIdx.x] = in[threadIdx.x];                                                                       \
  out[threadIdx.x] = tile[63 - threadIdx.x]

GLOBAL(in_a_macro) {
  __shared__ int tile[64];
  // CHECK: no_fix.cu:[[@LINE+1]]:{{.*}} warning: {{.*}} within a statement or a macro
  REVERSE(tile);
}

GLOBAL(in_a_statement) {
  // CHECK: no_fix.cu:[[@LINE+1]]:{{.*}} warning: {{.*}} 'out' here {{.*}} within a statement or a macro
  out[threadIdx.x] = out[63 - threadIdx.x];
}

__host__ __device__ int through(int *slots, int at, int value) {
  slots[at] = value;
  // CHECK: no_fix.cu:[[@LINE+1]]:{{.*}} warning: {{.*}} the host compiles too
  return slots[63 - at];
}

GLOBAL(also_on_the_host) {
  __shared__ int tile[64];
  out[threadIdx.x] = through(tile, threadIdx.x, in[threadIdx.x]);
}
