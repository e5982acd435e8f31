// Sums each row of a matrix with one block. It has a race, which is the point of the example.
#ifndef REDUCE_CUH
#define REDUCE_CUH

constexpr int THREADS = 256;

extern "C" __global__ void __launch_bounds__(THREADS) sum_rows(const int *matrix, int *sums) {
  __shared__ int partial[THREADS];
  const unsigned t = threadIdx.x;
  partial[t] = matrix[blockIdx.x * THREADS + t];
  __syncthreads();
  for (unsigned stride = THREADS / 2; stride > 0; stride /= 2) {
    // Each round reads what other warps wrote in the one before, and no barrier makes it wait for them.
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

#endif
