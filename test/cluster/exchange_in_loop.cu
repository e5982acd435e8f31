// The next round overwrites what the neighbour may still read, through assembly and a call.
// RUN: %repairs race --grid=4 --cluster=4
#include "sync.cuh"

__device__ __attribute__((noinline)) int fetch(const int *word, unsigned rank) {
  int value;
  asm volatile("ld.shared::cluster.b32 %0, [%1];" : "=r"(value) : "r"(address_in_block(word, rank)));
  return value;
}

KERNEL(32) {
  __shared__ int offer[32];
  int value = in[blockIdx.x * 32 + threadIdx.x];
  for (int round = 0; round < n; ++round) {
    offer[threadIdx.x] = value + round;
    cluster_sync();
    value += fetch(&offer[threadIdx.x], (cluster_rank() + 1) % cluster_size());
    NEEDED(cluster_sync();)
  }
  cluster_sync();
  out[blockIdx.x * 32 + threadIdx.x] = value;
}
