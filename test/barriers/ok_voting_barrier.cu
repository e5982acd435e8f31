// A reducing barrier orders memory, and its result is uniform.
// RUN: %leaves_alone

KERNEL(64) {
  __shared__ int values[64];
  const int t = threadIdx.x;
  values[t] = in[t];
  while (__syncthreads_or(values[t] > 10)) {
    const int smaller = values[63 - t] / 2;
    __syncthreads();
    values[t] = smaller;
  }
  out[t] = values[63 - t];
}
