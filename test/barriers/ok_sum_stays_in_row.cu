// Two loaded terms, and one that is subtracted, stay in the warp's row.
// RUN: %leaves_alone

KERNEL(128) {
  __shared__ int rows[4][32];
  const int t = threadIdx.x;
  int *row = rows[t / 32];
  row[t % 32] = in[t];
  __syncwarp();
  const short first = in[t] / 100 + 1, step = in[t + 1] / 100;
  out[t] = row[first + step - 1];
}
