// A sum of loaded terms that stays in the warp's row still reaches the other lanes' slots.
// RUN: %repairs race

KERNEL(128) {
  __shared__ int rows[4][32];
  const int t = threadIdx.x;
  int *row = rows[t / 32];
  row[t % 32] = in[t];
  NEEDED(__syncthreads();)
  const short first = in[t] / 100 + 1, step = in[t + 1] / 100;
  out[t] = row[first + step - 1];
}
