// Some threads skip the loop and its barriers, and use `last` while the others still use `early`.
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=always %s -o %t.ptx && ptxrun %t.ptx
KERNEL(128) {
  __shared__ int early[128], last[128];
  const unsigned t = threadIdx.x;
  int v = in[t];
  for (unsigned i = 0; i < t % 4; ++i) {
    asm volatile("barrier.sync 0;" ::: "memory");
    static_cast<volatile int *>(early)[t] = v;
    v += static_cast<volatile int *>(early)[t];
    asm volatile("barrier.sync 0;" ::: "memory");
  }
  static_cast<volatile int *>(last)[127 - t] = v;
  out[t] = static_cast<volatile int *>(last)[127 - t];
}
