// Plainly written kernels for blocks of 256 threads.
#include "kernel.cuh"

#define BLOCK 256

static __device__ __forceinline__ int at(int i) { return i PAD(+(i >> 5)); }

KERNEL(tree_scan) {
  __shared__ int s[512 PAD(+16)];
  const int t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = start_of(round, rounds);
    s[at(t)] = in[start + t];
    s[at(t + 256)] = in[start + t + 256];
    int step = 1;
    for (int busy = 256; busy; busy /= 2, step *= 2) {
      __syncthreads();
      if (t < busy) s[at((step * (2 * t + 2)) - 1)] += s[at((step * (2 * t + 1)) - 1)];
    }
    if (t == 0) s[at(511)] = 0;
    for (int busy = 1; busy < 512; busy *= 2) {
      step /= 2;
      __syncthreads();
      if (t >= busy) continue;
      const int left = at((step * (2 * t + 1)) - 1), right = at((step * (2 * t + 2)) - 1), value = s[left];
      s[left] = s[right];
      s[right] += value;
    }
    __syncthreads();
    out[start + t] = s[at(t)];
    out[start + t + 256] = s[at(t + 256)];
  }
}

KERNEL(row_per_thread) {
  __shared__ int rows[256][16 PAD(+1)];
  const int t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = start_of(round, rounds);
    for (int i = t; i < 4096; i += 256) rows[i / 16][i % 16] = in[start + (i % 2048)] + i;
    __syncthreads();
    int hash = 0;
    for (int i = 0; i < 16; ++i) hash = (hash * 3 + rows[t][i]) & 0xFFFFF;
    out[start + t] = hash;
    __syncthreads();
  }
}

// Radix 2 and in place, modulo the prime 12289, so that every build's result is exact.
KERNEL(fft) {
  __shared__ unsigned s[1024 PAD(+32)];
  const int t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = start_of(round, rounds);
    for (int i = t; i < 1024; i += 256) s[at(__brev(i) >> 22)] = in[start + i];
    for (int half = 1; half < 1024; half *= 2) {
      __syncthreads();
      for (int i = t; i < 512; i += 256) {
        const int k = i & (half - 1), low = (2 * (i - k)) + k;
        const unsigned even = s[at(low)], odd = s[at(low + half)] * (k + 1) % 12289;
        s[at(low)] = even + odd;
        s[at(low + half)] = even + 12289 - odd;
      }
    }
    __syncthreads();
    for (int i = t; i < 1024; i += 256) out[start + i] = static_cast<int>(s[at(i)]);
    __syncthreads();
  }
}

KERNEL(blocked_to_striped) {
  __shared__ int s[4096 PAD(+128)];
  const int t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = start_of(round, rounds);
    const int seed = in[start + t];
    for (int i = 0; i < 16; ++i) s[at((t * 16) + i)] = seed * (i + 1);
    __syncthreads();
    int hash = 0;
    for (int i = 0; i < 16; ++i) hash = (hash * 3 + s[at((i * 256) + t)]) & 0xFFFFF;
    out[start + t] = hash;
    __syncthreads();
  }
}

struct Particle {
  int x, y, z, mass, vx, vy, vz, charge PAD(, unused);
};

KERNEL(array_of_structs) {
  __shared__ Particle particles[256];
  const int t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = start_of(round, rounds);
    Particle &own = particles[t];
    own.x = in[start + t];
    own.mass = in[start + 256 + t];
    own.vx = in[start + 512 + t];
    __syncthreads();
    int force = 0;
    for (int k = 1; k <= 8; ++k) {
      const Particle &other = particles[(t + k) % 256];
      force += ((other.x - own.x) * other.mass) + other.vx;
    }
    out[start + t] = force;
    __syncthreads();
  }
}

KERNEL(matrix_rows) {
  __shared__ __align__(16) int tile[64][32 PAD(+4)];
  const int t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = start_of(round, rounds);
    for (int row = 0; row < 64; row += 32) {
      const auto to = static_cast<unsigned>(__cvta_generic_to_shared(&tile[row + (t / 8)][t % 8 * 4]));
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to),
                   "l"(in + start + (row * 32) + (t * 4))
                   : "memory");
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    int sum = 0;
    for (int k = 0; k < 8; ++k) {
      const auto from = static_cast<unsigned>(__cvta_generic_to_shared(&tile[t % 64][k * 4]));
      int a, b, c, d;
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                   : "r"(from)
                   : "memory");
      sum += (a ^ b) + ((c ^ d) * (k + 1));
    }
    out[start + t] = sum;
    __syncthreads();
  }
}
