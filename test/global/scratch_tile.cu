// Each block exchanges a tile through its own part of a global buffer, round after round.
// RUN: %repairs race --grid=2

KERNEL(64) {
  int *tile = scratch + blockIdx.x * 64;
  int total = 0;
  for (int round = 0; round < n; ++round) {
    tile[threadIdx.x] = in[round * 64 + threadIdx.x] + blockIdx.x;
    NEEDED(__syncthreads();)
    total += tile[threadIdx.x ^ 47];
    NEEDED(__syncthreads();)
  }
  out[blockIdx.x * 64 + threadIdx.x] = total;
}
