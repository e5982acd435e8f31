// A block barrier would stand between a wait and its signal, which run only in a late iteration.
// RUN: %warns race --n=60
#include "sync.cuh"

KERNEL(128) {
  __shared__ int slots[128];
  const int t = threadIdx.x;
  for (int i = 0; i < n; ++i) {
    if (i == 50 && t < 64) named_sync(2, 128);
    slots[t] = in[i + t];
    out[t] += slots[t ^ 32];
    if (i == 50 && t >= 64) named_arrive(2, 128);
    __syncthreads();
  }
}
