// A table is written once and read in a loop, so one barrier before the loop does.
// RUN: %repairs race --n=9

KERNEL(64) {
  __shared__ int table[64];
  table[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  int total = 0;
  for (int i = 0; i < n; ++i) total += table[(threadIdx.x + 7 * i) % 64];
  out[threadIdx.x] = total;
}
