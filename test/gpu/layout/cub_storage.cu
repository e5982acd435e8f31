// CUB's load, sort and store with three separate TempStorages, against the hand-written union.
#include "harness.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>

constexpr int THREADS = 256, ITEMS = 8, TILE = THREADS * ITEMS, BLOCKS = 16384;
using Load = cub::BlockLoad<unsigned, THREADS, ITEMS, cub::BLOCK_LOAD_TRANSPOSE>;
using Sort = cub::BlockRadixSort<unsigned, THREADS, ITEMS>;
using Store = cub::BlockStore<unsigned, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;

__global__ void __launch_bounds__(THREADS) separate(const unsigned *in, unsigned *out) {
  __shared__ Load::TempStorage load;
  __shared__ Sort::TempStorage sort;
  __shared__ Store::TempStorage store;
  unsigned keys[ITEMS];
  Load(load).Load(in + blockIdx.x * TILE, keys);
  Sort(sort).Sort(keys);
  Store(store).Store(out + blockIdx.x * TILE, keys);
}

__global__ void __launch_bounds__(THREADS) united(const unsigned *in, unsigned *out) {
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
    Store::TempStorage store;
  } storage;
  unsigned keys[ITEMS];
  Load(storage.load).Load(in + blockIdx.x * TILE, keys);
  __syncthreads();
  Sort(storage.sort).Sort(keys);
  __syncthreads();
  Store(storage.store).Store(out + blockIdx.x * TILE, keys);
}

int main() {
  require_hopper();
  const size_t count = size_t{BLOCKS} * TILE;
  unsigned *in = allocate<unsigned>(count), *out = allocate<unsigned>(count);
  for (size_t i = 0; i < count; ++i) in[i] = static_cast<unsigned>(i * i * 2654435761u >> 7);
  const float ratio = time_ratio([=] { separate<<<BLOCKS, THREADS>>>(in, out); },
                                 [=] { united<<<BLOCKS, THREADS>>>(in, out); });
  CHECK(cudaMemset(out, 0, count * sizeof *out));
  separate<<<BLOCKS, THREADS>>>(in, out);
  finish();
  for (size_t at = 0; at < count; at += TILE) std::sort(in + at, in + at + TILE);
  printf("%zu static bytes against %zu\n", static_bytes(separate), static_bytes(united));
  expect(std::equal(in, in + count, out), "every tile is sorted");
  expect(static_bytes(separate) <= static_bytes(united), "no more shared memory than the union");
  expect(ratio <= 1.02f, "within 2% of the union's time");
}
