// A ring of three stages between one producer warp and two consumer warps.
// RUN: %leaves_alone --n=8
#include "sync.cuh"

KERNEL(96) {
  __shared__ Mbarrier full[3], empty[3];
  __shared__ int stages[3][32];
  const int t = threadIdx.x;
  if (t < 3) {
    mbarrier_init(&full[t], 32);
    mbarrier_init(&empty[t], 64);
  }
  __syncthreads();
  if (t < 32) {
    for (int i = 0; i < n; ++i) {
      mbarrier_wait(&empty[i % 3], (i / 3 & 1) ^ 1);
      stages[i % 3][t] = in[i * 32 + t];
      mbarrier_arrive(&full[i % 3]);
    }
    return;
  }
  for (int i = 0; i < n; ++i) {
    mbarrier_wait(&full[i % 3], i / 3 & 1);
    out[t] += stages[i % 3][(t + i) % 32];
    mbarrier_arrive(&empty[i % 3]);
  }
}
