// Four slots cannot each belong to one of 64 threads, so the load may take another thread's store.
// RUN: %repairs race

KERNEL(64) {
  __shared__ int starts[4];
  const int t = threadIdx.x, digit = (in[t] >> 12 >> n) & 3;
  if (t == 0) starts[digit] = n;
  NEEDED(__syncthreads();)
  out[t] = starts[digit];
}
