// Libraries number a thread over all three axes. Beside a store at threadIdx.x that is no sign of further rows,
// though these would store the same values.
// RUN: %leaves_alone
KERNEL(128) {
  __shared__ int sums[128];
  const int t = threadIdx.x, rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  sums[t] = in[t];
  __syncthreads();
  for (int half = 64; half; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    __syncthreads();
  }
  if (rank == 0) out[0] = sums[0];
}
