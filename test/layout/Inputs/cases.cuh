// Building blocks for kernels whose packed size is checked by compare_layout.py.
#pragma once

#include "sync.cuh"

constexpr unsigned THREADS = 128;
#define CASE(name) extern "C" __global__ __launch_bounds__(THREADS) void name(KERNEL_PARAMETERS)
#define T threadIdx.x
#define MIRROR (THREADS - 1 - T)

// Passes a value to another thread through a buffer, which is free again afterwards.
WRAPPER int exchange(int *buffer, int value) {
  buffer[T] = value;
  __syncthreads();
  value = 3 * buffer[MIRROR] + 1;
  __syncthreads();
  return value;
}
