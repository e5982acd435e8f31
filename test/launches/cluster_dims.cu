// __cluster_dims__ reaches the PTX and the launches. Where the plugin promises to change nothing, it does not.
// RUN: %ptx -include %S/Inputs/runtime.cuh %plugin %s -o - | FileCheck %s
// RUN: %ptx -include %S/Inputs/runtime.cuh %plugin -mllvm -warpfence-mode=check %s -o - | not grep reqncta
// RUN: %ptx -include %S/Inputs/runtime.cuh %plugin -mllvm -warpfence-layout=off %s -o - | not grep reqncta
// RUN: %launches | FileCheck %s --check-prefix=LAUNCH

// CHECK:     .entry _Z5plainPi
// CHECK-NOT: .reqnctapercluster
__global__ void plain(int *out) { *out = 0; }

// CHECK: .entry _Z7groupedILi4EEvPi
// CHECK: .reqnctapercluster 4, 2, 1
template <int N> __global__ void __attribute__((cluster_dims(N, 2))) grouped(int *out) { *out = N; }

// LAUNCH: block 32,1,1 cluster 4,2,1
void run(int *out) { grouped<4><<<dim3(8, 2), 32>>>(out); }
