// Each group of two warps computes its barrier's id.
// RUN: %leaves_alone
#include "sync.cuh"

KERNEL(128) {
  __shared__ int slots[128];
  slots[threadIdx.x] = in[threadIdx.x];
  named_sync(1 + threadIdx.x / 64, 64);
  out[threadIdx.x] = slots[threadIdx.x ^ 63];
}
