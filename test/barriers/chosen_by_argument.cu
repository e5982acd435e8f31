// Only one value of the argument makes a thread read another's slot.
// RUN: %repairs race --n=12

KERNEL(64) {
  __shared__ int slots[64];
  const int t = threadIdx.x, mirrored = 63 - t;
  slots[t] = in[t];
  NEEDED(__syncthreads();)
  out[t] = slots[n == 12 ? mirrored : t];
}
