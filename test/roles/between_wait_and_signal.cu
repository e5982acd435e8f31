// The consumers' own hazard follows their wait, where a block barrier would stop the producer from signalling again.
// RUN: %repairs race
#include "sync.cuh"

KERNEL(96) {
  __shared__ Mbarrier full, empty;
  __shared__ int item, mixed[64];
  const int t = threadIdx.x;
  if (t == 0) {
    mbarrier_init(&full, 1);
    mbarrier_init(&empty, 64);
  }
  __syncthreads();
  for (int round = 0; round < n; ++round) {
    if (t == 64) {
      mbarrier_wait(&empty, ~round & 1);
      item = in[round];
      mbarrier_arrive(&full);
    } else if (t < 64) {
      mbarrier_wait(&full, round & 1);
      mixed[t] = item + t;
      NEEDED(named_sync(1, 64);)
      out[round * 64 + t] = mixed[63 - t];
      mbarrier_arrive(&empty);
    }
  }
}
