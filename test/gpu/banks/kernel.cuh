// What the timed kernels share. -DBY_HAND keeps the padding that an expert would type, and -DBOUNDED adds
// launch bounds.
#pragma once

#ifdef BY_HAND
#define PAD(...) __VA_ARGS__
#else
#define PAD(...)
#endif

#ifdef BOUNDED
#define BOUNDS __launch_bounds__(256)
#else
#define BOUNDS
#endif

// The launch is never called. It shows the block, as a user's file would.
#define KERNEL(name)                                                                                         \
  extern "C" __global__ void BOUNDS name(const int *, int *, int *, int);                                    \
  void launch_##name(const int *in, int *out, int blocks, int rounds) {                                      \
    name<<<blocks, BLOCK>>>(in, out, nullptr, rounds);                                                       \
  }                                                                                                          \
  extern "C" __global__ void BOUNDS name(const int *in, int *out, int *, int rounds)

// Each round of each block has 2048 words of the buffers to itself.
static __device__ __forceinline__ unsigned start_of(int round, int rounds) {
  return ((blockIdx.x * rounds) + round) * 2048;
}
