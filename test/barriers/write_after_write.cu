// Defaults are written by all threads, and then some are overridden by others.
// RUN: %repairs race

KERNEL(96) {
  __shared__ int settings[96];
  const int t = threadIdx.x;
  settings[t] = -1;
  NEEDED(__syncthreads();)
  if (t < 8) settings[t * 12] = in[t];
  __syncthreads();
  out[t] = settings[95 - t];
}
