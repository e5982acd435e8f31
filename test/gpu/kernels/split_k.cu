// A GEMM of 32x32 tiles whose depth is split over four blocks. The last of them to finish adds up the partial
// tiles, so no block waits for one that may not be resident. The grid is a multiple of four.
// CHECK: fence.acq_rel.gpu
// CHECK: atom
// CHECK: fence.acq_rel.gpu
#include "kernel.cuh"

constexpr unsigned kSplits = 4, kSide = 32, kTile = kSide * kSide, kThreads = 256, kEach = kTile / kThreads;

KERNEL(kThreads, split_k_gemm) {
  __shared__ int a[kSide][kSide], b[kSide][kSide];
  __shared__ bool last;
  const unsigned t = threadIdx.x, column = t % kSide, row = t / kSide * kEach, tile = blockIdx.x / kSplits;
  int sums[kEach] = {};
  for (int round = 0; round < rounds; ++round) {
    const int *operands = in + tile_start(2 * kTile, round, rounds);
    for (unsigned i = 0; i < kEach; ++i) {
      a[row + i][column] = operands[((row + i) * kSide) + column] % 16;
      b[row + i][column] = operands[kTile + ((row + i) * kSide) + column] % 16;
    }
    __syncthreads();
    for (unsigned k = 0; k < kSide; ++k)
      for (unsigned i = 0; i < kEach; ++i) sums[i] += a[row + i][k] * b[k][column];
    __syncthreads();
  }

  int *partial = scratch + gridDim.x;
  for (unsigned i = 0; i < kEach; ++i) partial[(blockIdx.x * kTile) + ((row + i) * kSide) + column] = sums[i];
  SYNC(__syncthreads());
  if (t == 0) {
    SYNC(__threadfence());
    last = atomicInc(reinterpret_cast<unsigned *>(scratch) + tile, kSplits - 1) == kSplits - 1;
    SYNC(__threadfence());
  }
  __syncthreads();
  if (!last) return;
  for (unsigned i = t; i < kTile; i += kThreads) {
    int sum = 0;
    for (unsigned split = 0; split < kSplits; ++split) sum += partial[(((tile * kSplits) + split) * kTile) + i];
    out[(tile * kTile) + i] = sum;
  }
}
