// One role publishes a setting that the other needs before their pipeline starts, so neither can wait for the other's end.
// RUN: %repairs race
#include "sync.cuh"

KERNEL(96) {
  __shared__ Mbarrier full, empty;
  __shared__ int item, scale;
  const int t = threadIdx.x;
  if (t == 0) {
    mbarrier_init(&full, 1);
    mbarrier_init(&empty, 64);
  }
  __syncthreads();
  if (t >= 64) {
    if (t == 64) scale = in[100];
    NEEDED(asm volatile("barrier.sync 0;" ::: "memory");)
    for (int round = 0; t == 64 && round < n; ++round) {
      mbarrier_wait(&empty, ~round & 1);
      item = in[round];
      mbarrier_arrive(&full);
    }
  } else {
    NEEDED(asm volatile("barrier.sync 0;" ::: "memory");)
    const int factor = scale;
    for (int round = 0; round < n; ++round) {
      mbarrier_wait(&full, round & 1);
      out[round * 64 + t] = item * factor + t;
      mbarrier_arrive(&empty);
    }
  }
}
