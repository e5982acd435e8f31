// cub::BlockHistogram, by atomics and by sorting.
#include "block.cuh"

#include <cub/block/block_histogram.cuh>

template <int Threads, cub::BlockHistogramAlgorithm Algorithm> BLOCK_KERNEL(Threads, histogram) {
  constexpr int bins = 256;
  using Histogram = cub::BlockHistogram<unsigned char, Threads, 4, bins, Algorithm>;
  __shared__ typename Histogram::TempStorage storage;
  __shared__ int counts[bins];
  for (int round = 0; round < rounds; ++round) {
    Items<unsigned char, Threads, 4> samples(in, round, rounds);
    Histogram(storage).Histogram(samples.values, counts);
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < bins; bin += Threads)
      out[tile_start<bins>(round, rounds) + bin] = counts[bin];
    __syncthreads();
  }
}

Kernel block_histogram_kernels[] = {
    histogram<128, cub::BLOCK_HISTO_ATOMIC>,
    histogram<128, cub::BLOCK_HISTO_SORT>,
};
