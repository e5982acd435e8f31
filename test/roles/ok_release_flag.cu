// One thread publishes a value through a flag on which the other warp spins.
// RUN: %leaves_alone
#include "sync.cuh"

KERNEL(64) {
  __shared__ int posted, message;
  if (threadIdx.x == 0) posted = 0;
  __syncthreads();
  if (threadIdx.x == 63) {
    message = in[0];
    store_release(&posted, 1);
  } else if (threadIdx.x < 32) {
    while (!load_acquire(&posted)) {}
    out[threadIdx.x] = message;
  }
}
