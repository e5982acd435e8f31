// Each warp stores a matrix that the other reads.
// RUN: %repairs race

KERNEL(64) {
  __shared__ __align__(16) int matrices[2][32];
  const int t = threadIdx.x;
  asm volatile("stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%0], {%1};"
               ::"r"(shared_address(&matrices[t / 32][t % 8 * 4])), "r"(in[t]));
  NEEDED(__syncthreads();)
  out[t] = matrices[1 - t / 32][t % 32];
}
