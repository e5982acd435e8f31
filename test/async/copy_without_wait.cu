// A thread reads its own copy, which needs a wait and no barrier.
// RUN: %repairs async
// RUN: %repairs async -O0
// REDEFINE: %{arch} = sm_80
// RUN: %repairs async
#include "sync.cuh"

KERNEL(64) {
  __shared__ int staged[64];
  copy_async(&staged[threadIdx.x], &in[threadIdx.x]);
  copy_commit();
  NEEDED(copy_wait<0>();)
  out[threadIdx.x] = staged[threadIdx.x];
}
