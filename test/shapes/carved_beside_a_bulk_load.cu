// The arrays' distance bounds the block where the mbarrier's count does not, and the race needs all of it.
// RUN: %repairs race --block=128 --shared=1536
#include "sync.cuh"

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ __align__(128) int tile[];
  __shared__ Mbarrier landed;
  int *doubled = tile + 128, *ids = tile + 256;
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&landed, 1);
  __syncthreads();
  if (t == 0) {
    mbarrier_expect(&landed, 512);
    bulk_load(tile, in, 512, &landed);
  }
  mbarrier_wait(&landed, 0);
  ids[t] = t;
  doubled[t] = 2 * tile[t];
  NEEDED(__syncthreads();)
  out[t] = doubled[t ^ 64] + ids[t];
}
