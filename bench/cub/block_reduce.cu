// cub::BlockReduce, with each of its algorithms, on full and partial tiles.
#include "block.cuh"

#include <cub/block/block_reduce.cuh>

template <class T, int Threads, cub::BlockReduceAlgorithm Algorithm> BLOCK_KERNEL(Threads, sum) {
  using Reduce = cub::BlockReduce<T, Threads, Algorithm>;
  __shared__ typename Reduce::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<T, Threads, 4> items(in, round, rounds);
    const T total = Reduce(storage).Sum(items.values);
    if (threadIdx.x == 0) out[tile_start<1>(round, rounds)] = static_cast<int>(total);
    __syncthreads();
  }
}

template <int Threads, cub::BlockReduceAlgorithm Algorithm> BLOCK_KERNEL(Threads, partial_max) {
  using Reduce = cub::BlockReduce<int, Threads, Algorithm>;
  __shared__ typename Reduce::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    const Items<int, Threads, 1> items(in, round, rounds);
    const int largest = Reduce(storage).Reduce(items.values[0], Max(), Threads - (round % Threads));
    if (threadIdx.x == 0) out[tile_start<1>(round, rounds)] = largest;
    __syncthreads();
  }
}

// Thread 0 hands the result to the whole block, as a normalisation does.
template <int Threads, cub::BlockReduceAlgorithm Algorithm> BLOCK_KERNEL(Threads, subtract_max) {
  using Reduce = cub::BlockReduce<int, Threads, Algorithm>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ int broadcast;
  for (int round = 0; round < rounds; ++round) {
    Items<int, Threads, 4> items(in, round, rounds);
    const int largest = Reduce(storage).Reduce(items.values, Max());
    if (threadIdx.x == 0) broadcast = largest;
    __syncthreads();
    items.store(out, -broadcast);
  }
}

Kernel block_reduce_kernels[] = {
    sum<int, 128, cub::BLOCK_REDUCE_RAKING>,
    sum<int, 128, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>,
    sum<int, 128, cub::BLOCK_REDUCE_WARP_REDUCTIONS>,
    sum<double, 96, cub::BLOCK_REDUCE_RAKING>,
    sum<double, 512, cub::BLOCK_REDUCE_WARP_REDUCTIONS>,
    partial_max<256, cub::BLOCK_REDUCE_RAKING>,
    partial_max<256, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>,
    partial_max<256, cub::BLOCK_REDUCE_WARP_REDUCTIONS>,
    subtract_max<256, cub::BLOCK_REDUCE_RAKING>,
    subtract_max<256, cub::BLOCK_REDUCE_WARP_REDUCTIONS>,
};
