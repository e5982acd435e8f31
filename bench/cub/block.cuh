// What the kernels built on CUB's block algorithms have in common. Include it before any CUB header.
// Each kernel is launched with exactly its launch bound, and each block works through `rounds` tiles of at
// most 2048 ints.
// -DDROP_BLOCK_BARRIERS defines away every block barrier, those inside CUB included.
#pragma once

#ifdef DROP_BLOCK_BARRIERS
#define __syncthreads() ((void)0)
#endif

#define BLOCK_KERNEL(threads, name)                                                                          \
  __global__ void __launch_bounds__(threads) name(const int *in, int *out, int *, int rounds)

// Taking a kernel's address instantiates it.
using Kernel = void (*)(const int *, int *, int *, int);

// Where this block's tile number `round` starts.
template <int TileSize> __device__ int tile_start(int round, int rounds) {
  return (static_cast<int>(blockIdx.x) * rounds + round) * TileSize;
}

// One thread's part of a tile, moved to and from global memory without any shared memory.
template <class T, int Threads, int Count> struct Items {
  T values[Count];
  int start;

  __device__ Items(const int *in, int round, int rounds)
      : start(tile_start<Threads * Count>(round, rounds) + static_cast<int>(threadIdx.x)) {
    for (int i = 0; i < Count; ++i) values[i] = static_cast<T>(in[start + (i * Threads)]);
  }

  __device__ void store(int *out, int offset = 0) const {
    for (int i = 0; i < Count; ++i) out[start + (i * Threads)] = static_cast<int>(values[i]) + offset;
  }
};

struct Less {
  template <class T> __device__ bool operator()(T a, T b) const { return a < b; }
};

struct Max {
  template <class T> __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};
