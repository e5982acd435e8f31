// Building blocks for kernels that compare_banks.py checks. One warp does the work.
#pragma once

#include "sync.cuh"

// An SM holds eight of these blocks, which leaves each of them room for padding.
#define BOUNDED(name)                                                                                        \
  static __device__ __forceinline__ void name##_warp(KERNEL_PARAMETERS);                                     \
  extern "C" __global__ __launch_bounds__(256) void name(KERNEL_PARAMETERS) {                                \
    if (threadIdx.x < 32) name##_warp(in, out, scratch, n);                                                  \
  }                                                                                                          \
  static __device__ __forceinline__ void name##_warp(KERNEL_PARAMETERS)
#define UNBOUNDED(name) extern "C" __global__ void name(KERNEL_PARAMETERS)
#define T threadIdx.x
#define NOINLINE static __device__ __attribute__((noinline))

struct __align__(16) Vector {
  int x, y, z, w;
};

// Each lane writes a row of 32 by 32 words, which is a 32-way conflict that no vector hides.
template <class Word> WRAPPER void fill_rows(Word *tile, const int *in) {
#pragma unroll 1
  for (int i = 0; i < 32; ++i) tile[T * 32 + (i * 5 + 1) % 32] = in[i * 32 + T];
  __syncthreads();
}

template <class Word> WRAPPER void drain(const Word *tile, int *out) {
#pragma unroll 1
  for (int i = 0; i < 32; ++i) out[i * 32 + T] += tile[i * 32 + T];
  __syncthreads();
}
