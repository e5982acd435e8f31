// The issuer alone may fence, after the barrier.
// RUN: %leaves_alone
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int tile[64];
  tile[63 - threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x != 0) return;
  proxy_fence();
  bulk_store(out, tile, sizeof tile);
  bulk_commit();
  bulk_wait_read<0>();
}
