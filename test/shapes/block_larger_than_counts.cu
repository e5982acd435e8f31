// An mbarrier with one arrival suits any block, and only the last warp meets the copy.
// RUN: %repairs race,async --block=128
#include "sync.cuh"

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ __align__(16) int tile[128];
  __shared__ Mbarrier landed;
  if (threadIdx.x == 0) mbarrier_init(&landed, 1);
  __syncthreads();
  tile[127 - threadIdx.x] = 1;
  NEEDED(proxy_fence(); __syncthreads();)
  if (threadIdx.x == 0) {
    mbarrier_expect(&landed, 128);
    bulk_load(tile, in, 128, &landed);
  }
  mbarrier_wait(&landed, 0);
  out[threadIdx.x] = tile[127 - threadIdx.x];
}
