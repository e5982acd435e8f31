// The wait that is missing shows only in a block's third tile. Shortening the loop must leave that many,
// though its test hides its count.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t 2>&1 | FileCheck %s
// CHECK: warning: {{.*}} overwrites 'rows{{.*}} a wait on the mbarrier 'drained[0]', here for parity 0
#include "sync.cuh"

WRAPPER bool has_tile(int round, int rows, int columns) {
  return round * 148 < rows / 128 * (columns / 128) && rows != 77;
}

extern "C" __global__ __launch_bounds__(64) void tiles(int *out, int height, int width) {
  __shared__ Mbarrier filled[2], drained[2];
  __shared__ int rows[2][32];
  const int t = threadIdx.x;
  for (int s = 0; t == 0 && s < 2; ++s) mbarrier_init(&filled[s], 32), mbarrier_init(&drained[s], 32);
  __syncthreads();
  for (int i = 0; t >= 32 && has_tile(i, height, width); ++i) {
    rows[i % 2][t - 32] = i + t;
    mbarrier_arrive(&filled[i % 2]);
  }
  for (int i = 0; t < 32 && has_tile(i, height, width); ++i) {
    mbarrier_wait(&filled[i % 2], i / 2 & 1);
    out[32 * i + t] = rows[i % 2][t];
    mbarrier_arrive(&drained[i % 2]);
  }
}
