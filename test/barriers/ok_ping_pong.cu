// Two buffers need only one barrier a round.
// RUN: %leaves_alone --n=5

KERNEL(64) {
  __shared__ int buffers[2][64];
  const int t = threadIdx.x;
  buffers[0][t] = in[t];
  for (int round = 0; round < n; ++round) {
    __syncthreads();
    buffers[~round & 1][t] = buffers[round & 1][(t + 1) % 64] + round;
  }
  out[t] = buffers[n & 1][t];
}
