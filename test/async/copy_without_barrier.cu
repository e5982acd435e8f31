// The wait tells only the issuer, so the barrier must follow it.
// RUN: %repairs race,async
#include "sync.cuh"

KERNEL(64) {
  __shared__ int staged[64];
  copy_async(&staged[threadIdx.x], &in[threadIdx.x]);
  copy_commit();
  copy_wait<0>();
  NEEDED(__syncthreads();)
  out[threadIdx.x] = staged[63 - threadIdx.x];
}
