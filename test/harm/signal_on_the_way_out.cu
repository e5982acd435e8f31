// Half of a warp signals and leaves while the other half waits. No barrier of the whole warp fits before the signal.
// RUN: %ptx -O1 %plugin %s -o %t.ptx -w && ptxrun %t.ptx > %t.log || true
// RUN: FileCheck %s --implicit-check-not=deadlock < %t.log
// CHECK: result:
KERNEL(128) {
  __shared__ int slots[256], flags[128];
  const unsigned t = threadIdx.x;
  int v = in[t];
  flags[t] = 0;
  __syncthreads();
  if (t < 16) {
    for (int i = 0; i < 2; ++i) slots[4 * t] = ++v;
    __threadfence();
    atomicExch(&flags[t], 1);
  } else {
    for (int j = 0; j < 4;)
      if (*(volatile int *)&flags[j]) __threadfence(), ++j;
    slots[t] = v;
  }
  out[t] = v;
}
