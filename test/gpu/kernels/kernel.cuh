// What the GPU tests' kernels have in common. Each is launched with exactly its launch bound, and each
// block works through `rounds` tiles of at most 2048 ints.
//   SYNC(...)  the synchronisation that an expert would write; -DDROP_SYNC removes it
//   EAGER()    stands after each shared access that has no SYNC; -DEAGER_SYNC makes it a barrier
#pragma once

#ifdef DROP_SYNC
#define SYNC(...)
#else
#define SYNC(...) __VA_ARGS__
#endif

#ifdef EAGER_SYNC
#define EAGER() __syncthreads()
#else
#define EAGER()
#endif

#define KERNEL(threads, name)                                                                                \
  extern "C" __global__ void __launch_bounds__(threads)                                                      \
      name(const int *in, int *out, [[maybe_unused]] int *scratch, int rounds)

__device__ inline unsigned tile_start(unsigned tile_size, int round, int rounds) {
  return ((blockIdx.x * rounds) + round) * tile_size;
}

__device__ inline unsigned shared_address(const void *pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ inline int warp_sum(int value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__device__ inline void fence_async_proxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
