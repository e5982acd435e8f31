// Indices that the sampled data makes collide leave a store unchecked. They are no warning about its loop.
// RUN: %ptx -O1 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning: --implicit-check-not=inserted
// CHECK: incomplete: {{.*}} store different values to 'sorted

KERNEL(64) {
  __shared__ int sorted[128];
  const int t = threadIdx.x;
  for (int i = 0; i < 2; ++i) sorted[__builtin_popcount(in[t + 64 * i]) + t] = t;
  __syncthreads();
  out[t] = sorted[t];
}
