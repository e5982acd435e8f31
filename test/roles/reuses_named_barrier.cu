// Two of four warps reduce repeatedly through one scratch array. The others never meet them.
// RUN: %repairs race | FileCheck %s
// CHECK: inserted {{.*}}sync 3, 64
#include "sync.cuh"

KERNEL(128) {
  __shared__ int parts[64];
  const int t = threadIdx.x;
  int total = 0;
  if (t >= 64) {
    for (int round = 0; round < n; ++round) {
      parts[t - 64] = in[round * 128 + t];
      named_sync(3, 64);
      total += parts[127 - t];
      NEEDED(named_sync(3, 64);)
    }
  }
  __syncthreads();
  out[t] = total;
}
