// Block 1 waits for a flag that block 0 sets after the race, so a cluster barrier there would hang. It is no
// excuse that the waiting threads meet at barriers of their own block.
// RUN: %warns race --grid=2 --cluster=2 -DWAIT='while (!__syncthreads_or(load_acquire(scratch)))'
// RUN: %warns race --grid=2 --cluster=2 -DWAIT='while (!told(scratch))'
#include "sync.cuh"

__device__ int told(const int *flag) {
  __shared__ int seen;
  __syncthreads();
  if (threadIdx.x == 0) seen = load_acquire(flag);
  __syncthreads();
  return seen;
}

KERNEL(32) {
  __shared__ int slice[32];
  const int t = threadIdx.x, rank = cluster_rank();
  cluster_sync();
  if (rank == 1) WAIT {
    }
  slice[t] = in[t];
  out[32 * rank + t] = in_block(slice, rank ^ 1)[t];
  if (rank == 0 && t == 0) store_release(scratch, 1);
  cluster_sync();
}
