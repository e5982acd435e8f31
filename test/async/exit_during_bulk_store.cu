// The block exits while the bulk store may still read its shared memory.
// RUN: %repairs async
#include "sync.cuh"

KERNEL(32) {
  __shared__ __align__(16) int tile[32];
  tile[threadIdx.x] = in[threadIdx.x];
  proxy_fence();
  __syncthreads();
  if (threadIdx.x == 0) {
    bulk_store(out, tile, sizeof tile);
    bulk_commit();
    NEEDED(bulk_wait_read<0>();)
  }
}
