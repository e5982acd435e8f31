// Which lane is elected is unknown, but it is one of warp 0, so the role in the other arm is exact.
// RUN: %repairs race "-DPRODUCES=warp == 0 && elected()"
// RUN: %repairs race "-DPRODUCES=both(warp == 0, elected())"
#include "sync.cuh"

WRAPPER bool elected() {
  int is;
  PTX("{ .reg .pred p; elect.sync _|p, -1; selp.b32 %0, 1, 0, p; }", "=r"(is) :);
  return is;
}
WRAPPER bool both(bool a, bool b) { return a && b; }

KERNEL(128) {
  __shared__ Mbarrier ready;
  __shared__ int seed, sums[64];
  const int t = threadIdx.x, warp = t / 32;
  if (t == 0) mbarrier_init(&ready, 1);
  __syncthreads();
  if (PRODUCES) {
    seed = in[0];
    mbarrier_arrive(&ready);
  } else if (warp >= 2) {
    mbarrier_wait(&ready, 0);
    sums[t - 64] = seed + t;
    NEEDED(named_sync(1, 64);)
    out[t] = sums[127 - t];
  }
  __syncthreads();
}
