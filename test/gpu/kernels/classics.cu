// The textbook uses of shared memory, for timing repairs against hand-placed barriers.
// CHECK: {{bar(rier)?(.cta)?.sync}}
#include "kernel.cuh"

KERNEL(256, tiled_matmul) {
  __shared__ int a[16][16];
  __shared__ int b[16][16];
  const unsigned x = threadIdx.x % 16;
  const unsigned y = threadIdx.x / 16;
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const int *tile = in + tile_start(512, round, rounds);
    a[y][x] = tile[threadIdx.x];
    EAGER();
    b[y][x] = tile[threadIdx.x + 256];
    SYNC(__syncthreads());
    for (int k = 0; k < 16; ++k) {
      sum += a[y][k] * b[k][x];
      EAGER();
    }
    SYNC(__syncthreads());
  }
  out[(blockIdx.x * 256) + threadIdx.x] = sum;
}

KERNEL(256, transpose) {
  __shared__ int tile[32][33];
  const unsigned x = threadIdx.x % 32;
  const unsigned y = threadIdx.x / 32;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = tile_start(1024, round, rounds);
    for (unsigned row = 0; row < 32; row += 8) {
      tile[row + y][x] = in[start + ((row + y) * 32) + x];
      EAGER();
    }
    SYNC(__syncthreads());
    for (unsigned row = 0; row < 32; row += 8) {
      out[start + ((row + y) * 32) + x] = tile[x][row + y];
      EAGER();
    }
    SYNC(__syncthreads());
  }
}

KERNEL(256, tree_reduction) {
  __shared__ int sums[256];
  const unsigned t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    sums[t] = in[tile_start(256, round, rounds) + t];
    SYNC(__syncthreads());
    for (unsigned half = 128; half > 0; half /= 2) {
      const int other = t < half ? sums[t + half] : 0;
      EAGER();
      if (t < half) sums[t] += other;
      SYNC(__syncthreads());
    }
    if (t == 0) out[tile_start(1, round, rounds)] = sums[0];
    EAGER();
  }
}

KERNEL(256, scan_in_place) {
  __shared__ int sums[256];
  const unsigned t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = tile_start(256, round, rounds);
    sums[t] = in[start + t];
    EAGER();
    for (unsigned distance = 1; distance < 256; distance *= 2) {
      SYNC(__syncthreads());
      const int left = t >= distance ? sums[t - distance] : 0;
      SYNC(__syncthreads());
      sums[t] += left;
    }
    EAGER();
    out[start + t] = sums[t];
  }
}

KERNEL(256, stencil) {
  constexpr unsigned taps = 9;
  __shared__ int line[256 + taps - 1];
  const unsigned t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = tile_start(256, round, rounds);
    line[t] = in[start + t];
    EAGER();
    if (t < taps - 1) line[256 + t] = in[start + 256 + t];
    SYNC(__syncthreads());
    int sum = 0;
    for (unsigned tap = 0; tap < taps; ++tap) {
      sum += line[t + tap] * static_cast<int>(tap + 1);
      EAGER();
    }
    out[start + t] = sum;
    SYNC(__syncthreads());
  }
}

KERNEL(256, bitonic_sort) {
  __shared__ int keys[256];
  const unsigned t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = tile_start(256, round, rounds);
    int key = in[start + t];
    for (unsigned size = 2; size <= 256; size *= 2) {
      for (unsigned stride = size / 2; stride > 0; stride /= 2) {
        keys[t] = key;
        SYNC(__syncthreads());
        const int other = keys[t ^ stride];
        SYNC(__syncthreads());
        key = ((t & size) == 0) == ((t & stride) == 0) ? min(key, other) : max(key, other);
      }
    }
    out[start + t] = key;
  }
}

KERNEL(256, histogram) {
  __shared__ int bins[256];
  const unsigned t = threadIdx.x;
  bins[t] = 0;
  SYNC(__syncthreads());
  for (int round = 0; round < rounds; ++round) {
    atomicAdd(&bins[in[tile_start(256, round, rounds) + t] & 255], 1);
    EAGER();
  }
  SYNC(__syncthreads());
  out[(blockIdx.x * 256) + t] = bins[t];
}

KERNEL(128, all_pairs) {
  __shared__ int others[128];
  const unsigned t = threadIdx.x;
  const int mine = in[(blockIdx.x * 128) + t];
  int distance = 0;
  for (int round = 0; round < rounds; ++round) {
    others[t] = in[tile_start(128, round, rounds) + t];
    SYNC(__syncthreads());
    for (const int other : others) {
      distance += abs(other - mine);
      EAGER();
    }
    SYNC(__syncthreads());
  }
  out[(blockIdx.x * 128) + t] = distance;
}
