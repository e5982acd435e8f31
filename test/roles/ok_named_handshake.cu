// A producer and a consumer take turns through two named barriers.
// RUN: %leaves_alone
#include "sync.cuh"

KERNEL(128) {
  __shared__ int parcel[64];
  const int t = threadIdx.x;
  for (int round = 0; round < n; ++round) {
    if (t < 64) {
      parcel[t] = in[round * 64 + t];
      named_arrive(1, 128);
      named_sync(2, 128);
    } else {
      named_sync(1, 128);
      out[t] += parcel[127 - t];
      named_arrive(2, 128);
    }
  }
}
