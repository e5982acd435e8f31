// The block that draws the last ticket adds up every block's row of sums. The ticket wraps to zero, for the
// next launch.
// CHECK: {{bar(rier)?(.cta)?.sync}}
// CHECK: fence.acq_rel.gpu
// CHECK: atom
// CHECK: fence.acq_rel.gpu
#include "kernel.cuh"

KERNEL(256, last_block_sum) {
  __shared__ bool last;
  const unsigned t = threadIdx.x;
  int *partial = scratch + 32, sum = 0;
  for (int round = 0; round < rounds; ++round)
    for (unsigned i = t; i < 2048; i += 256) sum += in[tile_start(2048, round, rounds) + i];
  sum = warp_sum(sum);
  if (t % 32 == 0) partial[(blockIdx.x * 8) + (t / 32)] = sum;
  SYNC(__syncthreads());
  if (t == 0) {
    SYNC(__threadfence());
    last = atomicInc(reinterpret_cast<unsigned *>(scratch), gridDim.x - 1) == gridDim.x - 1;
    SYNC(__threadfence());
  }
  __syncthreads();
  if (!last) return;
  sum = 0;
  for (unsigned i = t; i < gridDim.x * 8; i += 256) sum += partial[i];
  out[t] = sum;
}
