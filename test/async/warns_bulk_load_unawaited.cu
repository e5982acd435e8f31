// Nobody waits on the copy's mbarrier before reading. A wait that was added would hang if the byte counts
// differ, which depends on an argument or is plain to see.
// RUN: %warns async,race "-DBYTES=n * 64"
// RUN: %warns async,race -DBYTES=512
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int tile[64];
  __shared__ Mbarrier landed;
  if (threadIdx.x == 0) {
    mbarrier_init(&landed, 1);
    mbarrier_expect(&landed, BYTES);
    bulk_load(tile, in, sizeof tile, &landed);
  }
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
}
