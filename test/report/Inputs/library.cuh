// Stands for a library. It is found with -I in one test and with -isystem in another.
#pragma once

__device__ inline int peek(const int *slots) { return slots[63 - threadIdx.x]; }
__device__ inline int mirrored(const int *slots) { return peek(slots) + 1; }

__device__ inline int exchange(int *slots, int mine) {
  slots[threadIdx.x] = mine;
  return slots[63 - threadIdx.x];
}
