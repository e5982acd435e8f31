// A volatile word that ends a loop with a block barrier is data, and no flag that threads wait for.
// The executor takes it for a flag, so the race shows only in what is computed.
// RUN: %ptx -O2 -DREFERENCE %plugin -Rpass=warpfence %s -o %t.reference.ptx 2>&1 | count 0
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: not ptxrun %t.plain.ptx --schedule=1 --same-as=%t.reference.ptx
// RUN: %ptx -O2 %plugin -Rpass=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: ptxrun %t.ptx --schedule=1 --same-as=%t.reference.ptx
// CHECK: remark: warpfence: {{.*}}'left'{{.*}}inserted bar.sync 0

KERNEL(64) {
  __shared__ volatile int left;
  if (threadIdx.x == 0) left = 3;
  __syncthreads();
  while (left) {
    out[threadIdx.x] += 1;
    NEEDED(__syncthreads();)
    if (threadIdx.x == 0) left = left - 1;
    __syncthreads();
  }
}
