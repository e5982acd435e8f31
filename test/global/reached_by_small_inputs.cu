// With a large argument the loop never runs, so only a smaller launch shows the conflict after it.
// RUN: %repairs race

KERNEL(64) {
  const int t = threadIdx.x, length = 16 / n * 64;
  for (int i = 0; i < length; i += 64) {
    __syncthreads();
    scratch[i + t] = in[t];
  }
  NEEDED(__syncthreads();)
  if (t == 0) *out = scratch[length - 1];
}
