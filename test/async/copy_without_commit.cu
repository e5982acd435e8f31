// A wait does not cover a copy that was never committed, and neither does a barrier.
// RUN: %repairs async
#include "sync.cuh"

KERNEL(64) {
  __shared__ int staged[64];
  copy_async(&staged[threadIdx.x], &in[threadIdx.x]);
  NEEDED(copy_commit();)
  copy_wait<0>();
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x];
}
