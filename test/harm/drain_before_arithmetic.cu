// The threads that skip the loop get a drain, which stands before the arithmetic that opens its block. The verifier
// accepts that, and the kernel is still warned about.
// RUN: %ptx -O0 %plugin %s -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not=Assertion
// CHECK: warning: warpfence:
#include "sync.cuh"
KERNEL(64) {
  const unsigned size = blockDim.x * blockDim.y, t = threadIdx.y * blockDim.x + threadIdx.x;
  const unsigned g = blockIdx.x * size + t;
  unsigned v = in[g];
  __shared__ int slots[2048];
  cluster_sync();
  slots[t] = slots[size + t] = v;
  if (t >= 2)
    for (unsigned i = 0; i < n; ++i) {
      in_block(slots, cluster_rank() ^ 1)[size - 1 - t] = ++v;
      slots[(t + i) % size] += ++v;
    }
  out[g] = v;
}
