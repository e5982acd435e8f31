// A kernel that cannot tell blocks apart has only one, even if it uses the cluster barrier.
// RUN: %leaves_alone --grid=1 --cluster=1
#include "sync.cuh"

KERNEL(64) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  cluster_sync();
  out[threadIdx.x] += tile[63 - threadIdx.x];
}
