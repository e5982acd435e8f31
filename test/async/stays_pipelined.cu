// The wait that is added leaves the next tile's copy in flight.
// RUN: %repairs async
// RUN: FileCheck %s < %t.repaired.ptx --implicit-check-not=cp.async.wait_all
// CHECK: cp.async.wait_group 1
#include "sync.cuh"

KERNEL(64) {
  __shared__ int tiles[2][64];
  const int t = threadIdx.x;
  int total = 0;
  copy_async(&tiles[0][t], &in[t]);
  copy_commit();
  for (int i = 0; i < n; ++i) {
    copy_async(&tiles[(i + 1) % 2][t], &in[(i + 1) * 64 + t]);
    copy_commit();
    NEEDED(copy_wait<1>();)
    __syncthreads();
    total += tiles[i % 2][63 - t];
    __syncthreads();
  }
  copy_wait<0>();
  out[t] = total;
}
