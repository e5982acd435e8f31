// The inner loop is run in full, so an arm that it never takes is dead, however often the outer one goes
// round. RUN: %leaves_alone
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int tile[64];
  const int t = threadIdx.x;
  for (int i = 0; i < n; ++i) {
    for (int pass = 0; pass < 1; ++pass) {
      if (pass > 0) tile[63 - t] = 0;
      tile[t] = in[64 * i + t];
    }
    proxy_fence();
    __syncthreads();
    if (t == 0) bulk_store(out + 64 * i, tile, sizeof tile), bulk_commit(), bulk_wait<0>();
    __syncthreads();
  }
}
