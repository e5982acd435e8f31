// A kernel that is only sampled says why, to those who ask.
// RUN: %ptx -O2 %plugin %s -o /dev/null -Rpass-analysis=not-proved 2>&1 | FileCheck %s
// RUN: %ptx -O2 %plugin %s -o /dev/null -Rpass-analysis=warpfence -Rpass=warpfence 2>&1 | count 0
// CHECK: remark: warpfence: kernel is sampled and not proved: the write at line [[@LINE+3]] may meet itself
KERNEL(64) {
  __shared__ int rows[4096];
  rows[threadIdx.x / 32 * n + threadIdx.x % 32] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = rows[threadIdx.x % 32];
}
