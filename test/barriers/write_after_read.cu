// A buffer is refilled while slower threads still read the first filling.
// RUN: %repairs race

KERNEL(64) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  slots[t] = in[t];
  __syncthreads();
  const int first = slots[63 - t];
  NEEDED(__syncthreads();)
  slots[t] = first * 3;
  __syncthreads();
  out[t] = slots[t ^ 33];
}
