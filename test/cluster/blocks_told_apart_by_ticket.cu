// The kernel never reads blockIdx, but a counter numbers its blocks.
// RUN: %repairs race --grid=2 --cluster=2
#include "sync.cuh"

KERNEL(64) {
  __shared__ int ticket;
  if (threadIdx.x == 0) ticket = __nvvm_atom_add_gen_i(&scratch[1024], 1);
  __syncthreads();
  scratch[ticket * 64 + threadIdx.x] = in[threadIdx.x];
  NEEDED(cluster_sync();)
  out[ticket * 64 + threadIdx.x] = scratch[(ticket ^ 1) * 64 + threadIdx.x];
  cluster_sync();
}
