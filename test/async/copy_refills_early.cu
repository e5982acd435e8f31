// The next copy starts while other threads still read the buffer.
// RUN: %repairs race,async
#include "sync.cuh"

KERNEL(64) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  int total = 0;
  for (int i = 0; i < n; ++i) {
    copy_async(&tile[t], &in[i * 64 + t]);
    copy_commit();
    copy_wait<0>();
    __syncthreads();
    total += tile[63 - t];
    NEEDED(__syncthreads();)
  }
  out[t] = total;
}
