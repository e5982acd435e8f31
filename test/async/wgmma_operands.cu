// Operands are written by ordinary stores, and refilled in the next round. Each run leaves out one step.
// RUN: %repairs proxy -DLEFT_OUT=1
// RUN: %repairs async -DLEFT_OUT=2
#include "sync.cuh"

KERNEL(128) {
  __shared__ __align__(128) int a[512], b[64];
  const int t = threadIdx.x;
  int sums[4] = {};
  for (int i = 0; i < n; ++i) {
    for (int part = 0; part < 4; ++part) a[part * 128 + t] = in[i * 512 + part * 128 + t];
    if (t < 64) b[t] = i + t;
    STEP(1, proxy_fence();)
    __syncthreads();
    wgmma(sums, a, b);
    STEP(2, wgmma_wait();)
  }
  wgmma_wait();
  out[t] = sums[0] + sums[3];
}
