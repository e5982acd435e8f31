// Threads that skip the arm leave before its barrier, so they need one of their own. No lane stands in for them.
// RUN: %ptx -O2 %plugin %s -o - | FileCheck %s --implicit-check-not=bar.warp.sync
// CHECK: bar.sync
// CHECK: barrier.sync
KERNEL(100) {
  __shared__ int s[200];
  const unsigned t = threadIdx.x;
  int v = s[t] = in[t];
  if (in[t] & 1) {
    v += s[t];
    s[2 * t] = s[2 * t + 1] = v;
  }
  out[t] = v;
}
