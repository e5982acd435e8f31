// Only the last iteration, which commits nothing, waits too little. It alone gets another wait.
// RUN: %repairs async --n=9 | FileCheck %s
// CHECK: waits=10
#include "sync.cuh"

KERNEL(64) {
  __shared__ int tiles[2][64];
  const int t = threadIdx.x;
  int total = 0;
  copy_async(&tiles[0][t], &in[t]);
  copy_commit();
  for (int i = 0; i < n; ++i) {
    if (i + 1 < n) {
      copy_async(&tiles[(i + 1) % 2][t], &in[(i + 1) * 64 + t]);
      copy_commit();
    }
    copy_wait<1>();
    NEEDED(if (i + 1 == n) copy_wait<0>();)
    __syncthreads();
    total += tiles[i % 2][63 - t];
    __syncthreads();
  }
  out[t] = total;
}
