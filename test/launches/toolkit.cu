// The toolkit's own wrappers are followed, and its headers' tests of __CUDA_ARCH__ cast no doubt on `assert`.
// RUN: %cuda --cuda-device-only -S -fgpu-rdc %plugin -mllvm -warpfence-dump %s -o /dev/null 2>&1 | FileCheck %s

#include <cassert>
#include <cooperative_groups.h>

template <class Step> static __global__ void apply(int *out, int n, Step step) { *out = step(n); }

// CHECK:      all launches of {{.*}}apply
// CHECK-NEXT: line [[@LINE+7]]: grid 4,1,1 block 32,2,1 cluster 1,1,1 bytes 0 #1=7;
void run(int *out) {
  assert(out);
  auto twice = [] __device__(int n) { return 2 * n; };
  cudaLaunchConfig_t config = {};
  config.gridDim = 4, config.blockDim = dim3(32, 2);
  cudaFuncSetAttribute(apply<decltype(twice)>, cudaFuncAttributeMaxDynamicSharedMemorySize, 0);
  cudaLaunchKernelEx(&config, apply<decltype(twice)>, out, 7, twice);
}
