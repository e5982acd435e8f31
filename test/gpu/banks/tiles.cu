// Plainly written kernels for blocks of 32 by 8 threads.
#include "kernel.cuh"

#define BLOCK dim3(32, 8)

KERNEL(transpose) {
  __shared__ int tile[32][32 PAD(+1)];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = start_of(round, rounds);
    for (int j = 0; j < 32; j += 8) tile[y + j][x] = in[start + ((y + j) * 32) + x];
    __syncthreads();
    for (int j = 0; j < 32; j += 8) out[start + ((y + j) * 32) + x] = tile[x][y + j];
    __syncthreads();
  }
}

KERNEL(transpose_8_bytes) {
  __shared__ long long tile[32][32 PAD(+1)];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int round = 0; round < rounds; ++round) {
    const auto *from = reinterpret_cast<const long long *>(in + start_of(round, rounds));
    auto *to = reinterpret_cast<long long *>(out + start_of(round, rounds));
    for (int j = 0; j < 32; j += 8) tile[y + j][x] = from[((y + j) * 32) + x];
    __syncthreads();
    for (int j = 0; j < 32; j += 8) to[((y + j) * 32) + x] = tile[x][y + j];
    __syncthreads();
  }
}

KERNEL(product_with_transposed) {
  __shared__ float a[8][32], b[32][32 PAD(+1)];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const int *from = in + start_of(round, rounds);
    a[y][x] = static_cast<float>(from[(y * 32) + x] & 15);
    for (int j = 0; j < 32; j += 8) b[y + j][x] = static_cast<float>(from[1024 + ((y + j) * 32) + x] & 15);
    __syncthreads();
    for (int i = 0; i < 32; ++i) sum += a[y][i] * b[x][i];
    __syncthreads();
  }
  out[(blockIdx.x * 256) + (y * 32) + x] = static_cast<int>(sum);
}
