// cub::BlockScan, with each of its algorithms.
#include "block.cuh"

#include <cub/block/block_scan.cuh>

template <class T, int Threads, cub::BlockScanAlgorithm Algorithm> BLOCK_KERNEL(Threads, inclusive_sum) {
  using Scan = cub::BlockScan<T, Threads, Algorithm>;
  __shared__ typename Scan::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<T, Threads, 4> items(in, round, rounds);
    Scan(storage).InclusiveSum(items.values, items.values);
    items.store(out);
    __syncthreads();
  }
}

template <int Threads, cub::BlockScanAlgorithm Algorithm> BLOCK_KERNEL(Threads, exclusive_max) {
  using Scan = cub::BlockScan<int, Threads, Algorithm>;
  __shared__ typename Scan::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<int, Threads, 2> items(in, round, rounds);
    int total = 0;
    Scan(storage).ExclusiveScan(items.values, items.values, 0, Max(), total);
    items.store(out, total);
    __syncthreads();
  }
}

struct RunningTotal {
  int total = 0;
  __device__ int operator()(int tile_total) {
    total += tile_total;
    return total - tile_total;
  }
};

template <int Threads, cub::BlockScanAlgorithm Algorithm> BLOCK_KERNEL(Threads, running_sum) {
  using Scan = cub::BlockScan<int, Threads, Algorithm>;
  __shared__ typename Scan::TempStorage storage;
  RunningTotal prefix;
  for (int round = 0; round < rounds; ++round) {
    Items<int, Threads, 4> items(in, round, rounds);
    Scan(storage).ExclusiveSum(items.values, items.values, prefix);
    items.store(out);
    __syncthreads();
  }
}

Kernel block_scan_kernels[] = {
    inclusive_sum<int, 128, cub::BLOCK_SCAN_RAKING>,
    inclusive_sum<int, 128, cub::BLOCK_SCAN_RAKING_MEMOIZE>,
    inclusive_sum<int, 128, cub::BLOCK_SCAN_WARP_SCANS>,
    inclusive_sum<double, 96, cub::BLOCK_SCAN_RAKING>,
    inclusive_sum<double, 512, cub::BLOCK_SCAN_WARP_SCANS>,
    exclusive_max<256, cub::BLOCK_SCAN_RAKING>,
    exclusive_max<256, cub::BLOCK_SCAN_RAKING_MEMOIZE>,
    exclusive_max<256, cub::BLOCK_SCAN_WARP_SCANS>,
    running_sum<128, cub::BLOCK_SCAN_RAKING>,
    running_sum<128, cub::BLOCK_SCAN_RAKING_MEMOIZE>,
    running_sum<128, cub::BLOCK_SCAN_WARP_SCANS>,
};
