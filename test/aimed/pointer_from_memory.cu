// A pointer that all threads load from one place leads to memory that is checked like an argument's.
// RUN: %ptx -O2 %plugin -Rpass=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// CHECK: remark: warpfence: {{.*}} reads {{.*}}'*rows' {{.*}}inserted bar.sync 0
extern "C" __global__ __launch_bounds__(64) void kernel(int *const *rows, int *out) {
  rows[blockIdx.x][threadIdx.x] = threadIdx.x;
  out[blockIdx.x * 64 + threadIdx.x] = rows[blockIdx.x][threadIdx.x ^ 32];
}
