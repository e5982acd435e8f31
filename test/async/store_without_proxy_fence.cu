// Stores reach a bulk store only through a proxy fence.
// One thread's fence before the barrier covers only that thread.
// RUN: %repairs proxy -DONE_FENCES
// RUN: %repairs proxy
// RUN: FileCheck %s < %t.repaired.ptx
// CHECK: fence.proxy.async.shared::cta
// CHECK: bar.sync
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int tile[64];
  tile[threadIdx.x] = in[threadIdx.x] + 1;
#ifdef ONE_FENCES
  if (threadIdx.x == 0) proxy_fence();
#endif
  NEEDED(proxy_fence();)
  __syncthreads();
  if (threadIdx.x == 0) {
    bulk_store(out, tile, sizeof tile);
    bulk_commit();
    bulk_wait<0>();
  }
}
