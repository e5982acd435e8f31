// Sums each row of a matrix with one block. The kernel lacks a barrier, which is the point of the example.
#include <cstdio>
#include <numeric>

constexpr int THREADS = 256, ROWS = 16384;

__global__ void __launch_bounds__(THREADS) sum_rows(const int *matrix, int *sums) {
  __shared__ int partial[THREADS];
  const unsigned t = threadIdx.x;
  partial[t] = matrix[blockIdx.x * THREADS + t];
  __syncthreads();
  for (unsigned stride = THREADS / 2; stride > 0; stride /= 2) {
    // Each round reads what other threads wrote in the round before, and nothing makes it wait for them.
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

enum Status { RIGHT, WRONG, CANNOT_RUN };

static int cannot_run(cudaError_t error) {
  std::printf("cannot run on a GPU: %s\n", cudaGetErrorString(error));
  return CANNOT_RUN;
}

int main() {
  int *matrix, *sums;
  if (cudaError_t error = cudaMallocManaged(&matrix, sizeof(int) * ROWS * THREADS)) return cannot_run(error);
  if (cudaError_t error = cudaMallocManaged(&sums, sizeof(int) * ROWS)) return cannot_run(error);
  for (int row = 0; row < ROWS; ++row) std::iota(matrix + row * THREADS, matrix + (row + 1) * THREADS, 0);

  sum_rows<<<ROWS, THREADS>>>(matrix, sums);
  if (cudaError_t error = cudaGetLastError()) return cannot_run(error);
  if (cudaError_t error = cudaDeviceSynchronize()) return cannot_run(error);

  int wrong = 0;
  for (int row = 0; row < ROWS; ++row) wrong += sums[row] != THREADS * (THREADS - 1) / 2;
  std::printf("%d of %d sums are wrong\n", wrong, ROWS);
  return wrong ? WRONG : RIGHT;
}
