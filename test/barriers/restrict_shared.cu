// Under noalias, the second load would be merged with the first across any barrier.
// RUN: %repairs race -O3

#ifdef REFERENCE
#define RESTRICT
#else
#define RESTRICT __restrict__
#endif

__device__ int twice(int *RESTRICT slots, int a, int b) {
  int total = 0;
  slots[threadIdx.x] = a;
  NEEDED(__syncthreads();)
  total += slots[threadIdx.x + 32];
  NEEDED(__syncthreads();)
  slots[threadIdx.x] = b;
  NEEDED(__syncthreads();)
  return 1000 * total + slots[threadIdx.x + 32];
}

KERNEL(64) {
  __shared__ int slots[96];
  if (threadIdx.x < 32) slots[64 + threadIdx.x] = 0;
  __syncthreads();
  out[threadIdx.x] = twice(slots, in[threadIdx.x], in[64 + threadIdx.x]);
}
