// An index from memory may name any slot.
// RUN: %repairs race

KERNEL(64) {
  __shared__ int table[64];
  table[threadIdx.x] = 3 * threadIdx.x;
  NEEDED(__syncthreads();)
  out[threadIdx.x] = table[in[threadIdx.x] % 64];
}
