// The tile is refilled while the bulk store may still read it.
// RUN: %repairs async
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int tile[64];
  for (int i = 0; i < n; ++i) {
    tile[threadIdx.x] = in[i * 64 + threadIdx.x];
    proxy_fence();
    __syncthreads();
    if (threadIdx.x == 0) {
      bulk_store(out + i * 64, tile, sizeof tile);
      bulk_commit();
      NEEDED(bulk_wait_read<0>();)
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) bulk_wait<0>();
}
