// Threads that skip the branch keep voting after it, so a later barrier in the branch must vote too.
// RUN: %ptx -O2 %plugin -Werror %s -o %t.ptx
// RUN: ptxrun %t.ptx --n=3

KERNEL(64) {
  __shared__ int slots[128];
  const unsigned t = threadIdx.x;
  unsigned value = slots[t] = slots[t + 64] = in[t];
  __syncthreads();
  if (t >= 15) {
    for (int i = 0; i < n; ++i) {
      value += slots[t + 10];
      slots[t] = value;
    }
    value += slots[63 - t];
  }
  out[t] = value;
}
