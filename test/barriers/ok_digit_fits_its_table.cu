// Only a width that no caller passes would take the padding's digit into the next warp's row.
// RUN: %leaves_alone --n=5

KERNEL(64) {
  __shared__ int counts[2][32];
  const int t = threadIdx.x;
  int (&row)[32] = counts[t / 32];
  unsigned keys[2];
  for (int i = 0; i < 2; ++i) keys[i] = ~0U;
  if (n == 1) keys[n] = in[t];
  row[t % 32] = 0;
  __syncwarp();
  atomicAdd(&row[keys[0] & ((1U << n) - 1) & (t ^ 32)], 1);
  __syncwarp();
  out[t] = row[t % 32];
}
