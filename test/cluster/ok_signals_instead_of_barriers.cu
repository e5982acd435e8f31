// Each owner waits on its mbarrier for the data, which also keeps it alive for the sender.
// RUN: %leaves_alone --grid=2 --cluster=2
#include "sync.cuh"

KERNEL(32) {
  __shared__ int inbox[32];
  __shared__ Mbarrier landed;
  const int g = blockIdx.x * 32 + threadIdx.x;
  if (threadIdx.x == 0) {
    mbarrier_init(&landed, 1);
    mbarrier_init_fence();
    mbarrier_expect(&landed, sizeof inbox);
  }
  cluster_arrive_relaxed();
  cluster_wait();
  remote_store_async(&inbox[31 - threadIdx.x], in[g], &landed, cluster_rank() ^ 1);
  mbarrier_wait(&landed, 0);
  out[g] = inbox[threadIdx.x];
}
