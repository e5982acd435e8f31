// Rows mean nothing to a kernel that only numbers its threads, and the subscripts bound that number.
// RUN: %leaves_alone --block=16,8

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int stages[2][64][2];
  const int t = threadIdx.y * blockDim.x + threadIdx.x;
  stages[0][t / 2][t % 2] = in[t];
  __syncthreads();
  for (int k = 1; k < n; ++k) {
    stages[k & 1][t / 2][t % 2] = in[128 * k + t];
    out[128 * k + t] = stages[~k & 1][5][t % 2];
    __syncthreads();
  }
}
