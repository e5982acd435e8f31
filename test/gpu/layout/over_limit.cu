// Three 24 KiB buffers, one after another: over the static limit of sm_90 unless they share.
#include "harness.cuh"

constexpr int THREADS = 256, WORDS = 6144, BLOCKS = 512;

template <int Stride> __device__ void permute(unsigned *data) {
  __shared__ unsigned staged[WORDS];
  for (int i = threadIdx.x; i < WORDS; i += THREADS) staged[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < WORDS; i += THREADS) data[i] = staged[i * Stride % WORDS] + Stride;
}

__global__ void __launch_bounds__(THREADS) permute_thrice(unsigned *data) {
  data += blockIdx.x * WORDS;
  permute<5>(data);
  permute<7>(data);
  permute<11>(data);
}

int main() {
  require_hopper();
  unsigned *data = allocate<unsigned>(BLOCKS * WORDS);
  for (unsigned i = 0; i < BLOCKS * WORDS; ++i) data[i] = i;
  permute_thrice<<<BLOCKS, THREADS>>>(data);
  finish();
  bool right = true;
  for (unsigned i = 0; i < BLOCKS * WORDS; ++i)
    right &= data[i] == i / WORDS * WORDS + i % WORDS * 5 * 7 * 11 % WORDS + 5 + 7 + 11;
  printf("%zu static bytes\n", static_bytes(permute_thrice));
  expect(right, "the packed kernel is right");
}
