// Each thread waits for the one before it, in a loop that works while it polls.
// RUN: %leaves_alone
KERNEL(64) {
  volatile int *ready = scratch;
  const int t = threadIdx.x;
  int total = in[t];
  for (int next = t ? t - 1 : 0; next < t;)
    if (ready[next]) {
      __threadfence();
      total += out[next++];
    }
  out[t] = total;
  __threadfence();
  ready[t] = 1;
}
