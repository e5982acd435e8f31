// CUB's warp algorithms that go through shared memory, one storage for each logical warp.
#include "block.cuh"

#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

constexpr int threads = 128;

template <int Lanes, int Count> BLOCK_KERNEL(threads, warp_exchange) {
  using Exchange = cub::WarpExchange<int, Count, Lanes>;
  __shared__ typename Exchange::TempStorage storage[threads / Lanes];
  for (int round = 0; round < rounds; ++round) {
    Items<int, threads, Count> items(in, round, rounds);
    Exchange(storage[threadIdx.x / Lanes]).BlockedToStriped(items.values, items.values);
    items.store(out);
    __syncwarp();
  }
}

template <int Lanes, int Count> BLOCK_KERNEL(threads, warp_sort) {
  using Sort = cub::WarpMergeSort<int, Count, Lanes>;
  __shared__ typename Sort::TempStorage storage[threads / Lanes];
  for (int round = 0; round < rounds; ++round) {
    Items<int, threads, Count> items(in, round, rounds);
    Sort(storage[threadIdx.x / Lanes]).Sort(items.values, Less());
    items.store(out);
    __syncwarp();
  }
}

// A logical warp whose size is no power of two cannot use shuffles.
template <int Lanes> BLOCK_KERNEL(threads, warp_scan_reduce) {
  using Scan = cub::WarpScan<int, Lanes>;
  using Reduce = cub::WarpReduce<int, Lanes>;
  __shared__ typename Scan::TempStorage scan[threads / 32];
  __shared__ typename Reduce::TempStorage reduce[threads / 32];
  for (int round = 0; round < rounds; ++round) {
    Items<int, threads, 1> items(in, round, rounds);
    if (threadIdx.x % 32 < Lanes) {
      Scan(scan[threadIdx.x / 32]).InclusiveSum(items.values[0], items.values[0]);
      const int total = Reduce(reduce[threadIdx.x / 32]).Sum(items.values[0]);
      if (threadIdx.x % 32 == 0) items.values[0] = total;
    }
    items.store(out);
    __syncwarp();
  }
}

Kernel warp_kernels[] = {warp_exchange<32, 8>, warp_exchange<8, 3>,  warp_sort<32, 4>,
                         warp_sort<16, 2>,     warp_scan_reduce<24>, warp_scan_reduce<7>};
