// Shortening the loop must leave each factor of its count above zero.
// RUN: %ptx -O2 %plugin -Rpass=warpfence %s -o %t 2>&1 | FileCheck %s
// CHECK: reads 'mirror{{.*}} inserted bar.sync 1,
// CHECK: reads 'tile{{.*}} inserted bar.sync 0
#include "sync.cuh"

extern "C" __global__ __launch_bounds__(96) void roles(int *out, int rows, int columns, int depth) {
  __shared__ int mirror[64];
  const int t = threadIdx.x, tiles = rows / 64 * (columns / 128) * (depth / 256);
  for (int i = 0; i < tiles; ++i) {
    named_sync(3, 96);
    if (t >= 64) continue;
    mirror[t] = i + t;
    out[64 * i + t] = mirror[63 - t];
  }
}

// The usual sizes give no tile, and nor does a change of either alone.
extern "C" __global__ __launch_bounds__(64) void large_tiles(int *out, int rows, int columns) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  for (int i = 0; i < rows / 2048 * (columns / 2048); ++i) {
    tile[t] = i + t;
    out[64 * i + t] = tile[63 - t];
    __syncthreads();
  }
}
