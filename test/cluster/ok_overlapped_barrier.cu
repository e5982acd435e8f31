// Independent work lies between each arrival and its wait.
// RUN: %leaves_alone --grid=2 --cluster=2
#include "sync.cuh"

KERNEL(64) {
  __shared__ int slice[64];
  const int g = blockIdx.x * 64 + threadIdx.x;
  slice[threadIdx.x] = in[g];
  cluster_arrive();
  const int scale = in[g + 128];
  cluster_wait();
  const int theirs = in_block(slice, cluster_rank() ^ 1)[threadIdx.x ^ 32];
  cluster_arrive();
  out[g] = scale * theirs;
  cluster_wait();
}
