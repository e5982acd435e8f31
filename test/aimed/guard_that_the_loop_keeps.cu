// Data picks the threads that take the arm, and the same ones take it in the next iteration.
// RUN: %ptx -O2 %plugin %s -o %t.ptx && ptxrun %t.ptx --data=0 && ptxrun %t.ptx --data=1 && ptxrun %t.ptx --data=2
KERNEL(128) {
  __shared__ int tile[128];
  const int t = threadIdx.x;
  int v = tile[t] = in[t];
  __syncthreads();
  for (int round = n / 2; round < n; ++round)
    if (in[t] % 8) {
      if (t == 101) tile[7] = ++v;
      v = 3 * v + tile[127 - t];
    }
  out[t] = v;
}
