// The executor computes what the host does for the same source, through calls, switches and the stack.
// RUN: %clang -O1 -ffp-contract=off -x c++ -DHOST %s -o %t.host && %t.host > %t.expected
// DEFINE: %{run} = ptxrun %t.ptx --arg=zeros:32 --print=0:32 | grep argument | diff %t.expected -
// RUN: %ptx -O0 -g -ffp-contract=off %s -o %t.ptx && %{run}
// RUN: %ptx -O3 -ffp-contract=off %s -o %t.ptx && %{run}
#ifdef HOST
#include <cstdio>
#define __device__
#endif

using Word = unsigned long long;

struct Pair {
  short low;
  Word high;
};

__device__ __attribute__((noinline)) Pair swap(Pair pair) { return {(short)pair.high, (Word)pair.low}; }
__device__ Word fibonacci(Word n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ Word negate(Word x) { return -x; }
__device__ Word (*const functions[])(Word) = {fibonacci, negate};

__device__ Word step(int which, Word x, Word y) {
  const int a = x, b = y | 1;
  const float f = (short)x / 7.0F;
  switch (which) {
  case 0: return (long long)a * b + a / (b | 2) + a % (b | 2);
  case 1: return x / (y >> 40 | 1) + (unsigned)a % (unsigned)b;
  case 2: return (unsigned __int128)x * y >> 64;
  case 3: return ((__int128)(long long)x * (long long)y + ((__int128)x << 20)) >> 70;
  case 4: return (a >> (y & 31)) ^ (x << (y & 63)) ^ ((long long)x >> (y & 63));
  case 5: return __builtin_popcountll(x) + __builtin_clz(b) + __builtin_ctzll(x | 1ULL << 63);
  case 6: return __builtin_bitreverse32(a) ^ __builtin_bswap64(y) ^ __builtin_rotateleft32(a, y);
  case 7: return (signed char)(x >> 8) + (unsigned short)(y >> 5) + (x >> 13 & 0x3FF);
  case 8: return (a < b ? a : b) + (x > y ? x : y) + __builtin_abs(a / 2);
  case 9: return (long long)(__builtin_fmaf(f, f, 0.1F) - __builtin_sqrtf(__builtin_fabsf(f)) * 1000);
  case 10: return (int)__builtin_floorf(f) + (int)__builtin_rintf(f) + (f >= 3.5F);
  case 11: return (Word)((double)x / 3) + (Word)(float)(y >> 1);
  case 12: return swap({(short)a, y}).high + swap({(short)a, y}).low;
  default: return functions[x & 1](y % 9);
  }
}

__device__ int mixture(int seed) {
  Word history[4] = {1, 2, 3, 0x9E3779B97F4A7C15 * (seed + 1)};
  for (int i = 0; i < 140; ++i)
    history[i % 4] = (history[(i + 3) % 4] + step(i % 14, history[(i + 3) % 4], history[(i + 2) % 4])) * 0xD1342543DE82EF95 + i;
  return history[3] >> 32;
}

#ifdef HOST
int main() {
  std::printf("argument 0:");
  for (int seed = 0; seed < 32; ++seed) std::printf(" %d", mixture(seed));
  std::printf("\n");
}
#else
extern "C" __global__ __launch_bounds__(32) void kernel(int *out) { out[threadIdx.x] = mixture(threadIdx.x); }
#endif
