// The sampled bound is too large for the table, which says nothing against the warps that only read it.
// RUN: %repairs race --block=128

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int table[24], sums[4];
  const int t = threadIdx.x;
  if (t < n) table[t] = in[t];
  __syncthreads();
  if (t % 32 == 0) sums[t / 32] = table[0];
  NEEDED(__syncthreads();)
  out[t] = sums[t / 32 / 2 * 2 + 1];
}
