// CUB's block algorithms in which a thread looks at its neighbours' items.
#include "block.cuh"

#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_shuffle.cuh>

enum class Side : unsigned char { Left, Right, Both };

struct Minus {
  __device__ int operator()(int a, int b) const { return a - b; }
};

template <Side Where, int Threads> BLOCK_KERNEL(Threads, difference) {
  using Difference = cub::BlockAdjacentDifference<int, Threads>;
  __shared__ typename Difference::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<int, Threads, 4> items(in, round, rounds);
    if constexpr (Where == Side::Left) Difference(storage).SubtractLeft(items.values, items.values, Minus());
    if constexpr (Where == Side::Right)
      Difference(storage).SubtractRight(items.values, items.values, Minus());
    items.store(out);
    __syncthreads();
  }
}

template <Side Where, int Threads> BLOCK_KERNEL(Threads, discontinuity) {
  using Discontinuity = cub::BlockDiscontinuity<int, Threads>;
  __shared__ typename Discontinuity::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<int, Threads, 4> items(in, round, rounds);
    int heads[4] = {};
    int tails[4] = {};
    Discontinuity block(storage);
    if constexpr (Where == Side::Left) block.FlagHeads(heads, items.values, Less());
    if constexpr (Where == Side::Right) block.FlagTails(tails, items.values, Less());
    if constexpr (Where == Side::Both) block.FlagHeadsAndTails(heads, tails, items.values, Less());
    for (int i = 0; i < 4; ++i) items.values[i] = heads[i] + (2 * tails[i]);
    items.store(out);
    __syncthreads();
  }
}

template <Side Where, int Threads> BLOCK_KERNEL(Threads, shuffle) {
  using Shuffle = cub::BlockShuffle<int, Threads>;
  __shared__ typename Shuffle::TempStorage storage;
  for (int round = 0; round < rounds; ++round) {
    Items<int, Threads, 2> items(in, round, rounds);
    if constexpr (Where == Side::Left) Shuffle(storage).Up(items.values, items.values);
    if constexpr (Where == Side::Right) Shuffle(storage).Down(items.values, items.values);
    if constexpr (Where == Side::Both) Shuffle(storage).Rotate(items.values[0], items.values[1], 37);
    items.store(out);
    __syncthreads();
  }
}

Kernel block_neighbours_kernels[] = {
    difference<Side::Left, 128>,     difference<Side::Right, 256>,   discontinuity<Side::Left, 128>,
    discontinuity<Side::Right, 128>, discontinuity<Side::Both, 256>, shuffle<Side::Left, 128>,
    shuffle<Side::Right, 128>,       shuffle<Side::Both, 256>,
};
