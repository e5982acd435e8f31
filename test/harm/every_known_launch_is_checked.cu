// Only the last of many launches is wider than a warp.
// RUN: %ptx -O2 -include %S/../launches/Inputs/runtime.cuh %plugin %s -o - | FileCheck %s
// CHECK: {{bar(rier)?}}.sync 0
static __global__ void reverse(int *values) {
  __shared__ int s[64];
  s[threadIdx.x] = values[threadIdx.x];
  __syncwarp();
  values[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}

void run(int *values) {
  reverse<<<1, 1>>>(values);
  reverse<<<1, 2>>>(values);
  reverse<<<1, 4>>>(values);
  reverse<<<1, 8>>>(values);
  reverse<<<1, 16>>>(values);
  reverse<<<1, 32>>>(values);
  reverse<<<1, 64>>>(values);
}
