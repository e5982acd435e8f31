// An mbarrier tells every waiter that the copies have landed.
// RUN: %leaves_alone
#include "sync.cuh"

KERNEL(64) {
  __shared__ int staged[64];
  __shared__ Mbarrier landed;
  if (threadIdx.x == 0) mbarrier_init(&landed, 64);
  __syncthreads();
  copy_async(&staged[threadIdx.x], &in[threadIdx.x]);
  copy_arrive(&landed);
  mbarrier_wait(&landed, 0);
  out[threadIdx.x] = staged[63 - threadIdx.x];
}
