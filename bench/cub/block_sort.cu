// cub::BlockRadixSort and BlockMergeSort, whose shared addresses depend on the data.
#include "block.cuh"

#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>

template <class T, int Threads, int Count, bool Striped> BLOCK_KERNEL(Threads, radix_sort_keys) {
  using Sort = cub::BlockRadixSort<T, Threads, Count>;
  __shared__ typename Sort::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<T, Threads, Count> keys(in, round, rounds);
    if constexpr (Striped) Sort(storage).SortDescendingBlockedToStriped(keys.values, 0, 12);
    if constexpr (!Striped) Sort(storage).Sort(keys.values, 0, 12);
    keys.store(out);
    __syncthreads();
  }
}

template <class Sort, int Threads, int Count, class... Order> BLOCK_KERNEL(Threads, sort_pairs) {
  __shared__ typename Sort::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<int, Threads, Count> keys(in, round, rounds);
    Items<int, Threads, Count> payload(in, round, rounds);
    for (int &key : keys.values) key = (key * 37) % 1009;
    Sort(storage).Sort(keys.values, payload.values, Order()...);
    payload.store(out);
    __syncthreads();
  }
}

template <int Threads, int Count> BLOCK_KERNEL(Threads, merge_sort_keys) {
  using Sort = cub::BlockMergeSort<int, Threads, Count>;
  __shared__ typename Sort::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<int, Threads, Count> keys(in, round, rounds);
    Sort(storage).Sort(keys.values, Less());
    keys.store(out);
    __syncthreads();
  }
}

Kernel block_sort_kernels[] = {
    radix_sort_keys<int, 128, 4, false>,
    radix_sort_keys<unsigned short, 256, 8, true>,
    sort_pairs<cub::BlockRadixSort<int, 128, 4, int>, 128, 4>,
    sort_pairs<cub::BlockMergeSort<int, 64, 3, int>, 64, 3, Less>,
    merge_sort_keys<128, 4>,
};
