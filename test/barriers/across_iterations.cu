// Only the loop's back edge joins the read to the next write.
// RUN: %repairs race
// RUN: %repairs race -O0

KERNEL(64) {
  __shared__ int stage[64];
  int total = 0;
  for (int round = 0; round < n; ++round) {
    stage[threadIdx.x] = in[round * 64 + threadIdx.x];
    __syncthreads();
    total += stage[(threadIdx.x + round + 31) % 64];
    NEEDED(__syncthreads();)
  }
  out[threadIdx.x] = total;
}
