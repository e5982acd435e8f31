// Each thread waits for the one before it, with atomics that look like a lock-free update or like a ticket.
// RUN: %leaves_alone -DWAIT=retries_after_a_success
// RUN: %leaves_alone -DWAIT=swaps_for_an_argument
// RUN: %leaves_alone -DWAIT=reads_and_then_takes
// RUN: %leaves_alone -DWAIT=takes_and_gives_back
WRAPPER void retries_after_a_success(int *flag, int) {
  for (int seen = 0; !seen;) seen = atomicCAS(flag, seen, seen);
}
WRAPPER void swaps_for_an_argument(int *flag, int wanted) {
  while (atomicCAS(flag, wanted, wanted) != wanted) {}
}
WRAPPER void reads_and_then_takes(int *flag, int) {
  for (int seen = 0; !seen || atomicCAS(flag, seen, 0) != seen;) seen = atomicAdd(flag, 0);
}
WRAPPER void takes_and_gives_back(int *flag, int) {
  while (atomicAdd(flag, -1) <= 0) atomicAdd(flag, 1);
}

KERNEL(32) {
  __shared__ int sums[32], ready[32];
  const int t = threadIdx.x;
  ready[t] = 0;
  __syncthreads();
  int total = in[t];
  if (t) {
    WAIT(&ready[t - 1], t);
    __threadfence_block();
    total += sums[t - 1];
  }
  out[t] = sums[t] = total;
  __threadfence_block();
  atomicAdd(&ready[t], t + 1);
}
