// The swap retries with what it has read, as a lock-free update does, but its loop goes on after a success.
// RUN: %leaves_alone
KERNEL(64) {
  __shared__ int sums[64], ready[64];
  const int t = threadIdx.x;
  ready[t] = 0;
  __syncthreads();
  int total = in[t];
  if (t) {
    for (int seen = 0; !seen;) seen = atomicCAS(&ready[t - 1], seen, seen);
    __threadfence_block();
    total += sums[t - 1];
  }
  out[t] = sums[t] = total;
  __threadfence_block();
  atomicExch(&ready[t], 1);
}
