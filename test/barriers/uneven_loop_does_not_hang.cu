// The hazard lies in a loop whose trip count differs by thread. A warning or a repair will do; a hang will not.
// RUN: %ptx -O2 %plugin -Rpass=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: ptxrun %t.ptx > %t.out || ptxrun %t.ptx --expect=race > %t.out
// RUN: FileCheck %s --check-prefix=RESULT < %t.out
// CHECK: {{warning|remark}}: warpfence
// RESULT: result: {{clean|race}}

KERNEL(64) {
  __shared__ int slots[64];
  const int t = threadIdx.x;
  slots[t] = 0;
  __syncthreads();
  for (int i = 0; i < in[t] % 5; ++i) slots[t] += slots[63 - t] + 1;
  __syncthreads();
  out[t] = slots[t];
}
