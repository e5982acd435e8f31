// The issuing thread reads its own copy too. One wait before the barrier serves it and all the others.
// RUN: %repairs async
#include "sync.cuh"

KERNEL(64) {
  __shared__ int staged[32];
  if (threadIdx.x < 32) copy_async(&staged[threadIdx.x], &in[threadIdx.x]);
  copy_commit();
  NEEDED(copy_wait<0>();)
  __syncthreads();
  out[threadIdx.x] = staged[0] + staged[threadIdx.x % 32];
}
