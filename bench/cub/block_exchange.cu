// cub::BlockExchange between its arrangements, and the loads and stores that are built on it.
#include "block.cuh"

#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>

enum class Move : unsigned char { ToStriped, FromStriped, ToWarpStriped, FromWarpStriped, Scatter };

template <Move How, class T, int Threads, int Count, bool TimeSliced = false>
BLOCK_KERNEL(Threads, exchange) {
  using Exchange = cub::BlockExchange<T, Threads, Count, TimeSliced>;
  __shared__ typename Exchange::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<T, Threads, Count> items(in, round, rounds);
    Exchange block(storage);
    if constexpr (How == Move::ToStriped) block.BlockedToStriped(items.values, items.values);
    if constexpr (How == Move::FromStriped) block.StripedToBlocked(items.values, items.values);
    if constexpr (How == Move::ToWarpStriped) block.BlockedToWarpStriped(items.values, items.values);
    if constexpr (How == Move::FromWarpStriped) block.WarpStripedToBlocked(items.values, items.values);
    if constexpr (How == Move::Scatter) {
      int ranks[Count];
      for (int i = 0; i < Count; ++i) ranks[i] = ((Count - i) * Threads) - 1 - static_cast<int>(threadIdx.x);
      block.ScatterToBlocked(items.values, items.values, ranks);
    }
    items.store(out);
    __syncthreads();
  }
}

template <cub::BlockLoadAlgorithm In, cub::BlockStoreAlgorithm Out, int Threads, int Count>
BLOCK_KERNEL(Threads, load_store) {
  using Load = cub::BlockLoad<int, Threads, Count, In>;
  using Store = cub::BlockStore<int, Threads, Count, Out>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
  } storage;
  for (int round = 0; round < rounds; ++round) {
    const int start = tile_start<Threads * Count>(round, rounds);
    int values[Count];
    Load(storage.load).Load(in + start, values);
    __syncthreads();
    for (int i = 1; i < Count; ++i) values[i] += values[i - 1];
    Store(storage.store).Store(out + start, values);
    __syncthreads();
  }
}

Kernel block_exchange_kernels[] = {
    exchange<Move::ToStriped, int, 128, 8>,
    exchange<Move::ToStriped, double, 256, 3>,
    exchange<Move::ToStriped, int, 128, 4, true>,
    exchange<Move::FromStriped, int, 128, 8>,
    exchange<Move::FromStriped, short, 128, 4, true>,
    exchange<Move::ToWarpStriped, int, 128, 8>,
    exchange<Move::ToWarpStriped, int, 128, 4, true>,
    exchange<Move::FromWarpStriped, int, 256, 5>,
    exchange<Move::FromWarpStriped, int, 128, 4, true>,
    exchange<Move::Scatter, int, 128, 4>,
    load_store<cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_STORE_TRANSPOSE, 128, 8>,
    load_store<cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_STORE_WARP_TRANSPOSE, 256, 4>,
    load_store<cub::BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED, cub::BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED, 128, 4>,
    load_store<cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_STORE_TRANSPOSE, 128, 7>,
};
