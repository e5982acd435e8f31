// Every thread loads the trip count from one settled address, so the loop is uniform.
// RUN: %repairs race

KERNEL(64) {
  __shared__ int rounds, slots[64];
  const int t = threadIdx.x;
  if (t == 0) rounds = 2 + in[0] % 3;
  slots[t] = in[t];
  __syncthreads();
  for (int round = 0; round < rounds; ++round) {
    const int next = slots[(t + 33) % 64] + round;
    NEEDED(__syncthreads();)
    slots[t] = next;
    __syncthreads();
  }
  out[t] = slots[t];
}
