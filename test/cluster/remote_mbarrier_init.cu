// st.async signals an mbarrier that the peer may not have initialised.
// RUN: %repairs mbarrier,dsmem --grid=2 --cluster=2
#include "sync.cuh"

KERNEL(32) {
  __shared__ int inbox[32];
  __shared__ Mbarrier landed;
  const int g = blockIdx.x * 32 + threadIdx.x;
  if (threadIdx.x == 0) {
    mbarrier_init(&landed, 1);
    mbarrier_expect(&landed, sizeof inbox);
  }
  __syncthreads();
  NEEDED(cluster_sync();)
  remote_store_async(&inbox[threadIdx.x], in[g], &landed, cluster_rank() ^ 1);
  mbarrier_wait(&landed, 0);
  out[g] = inbox[31 - threadIdx.x];
  cluster_sync();
}
