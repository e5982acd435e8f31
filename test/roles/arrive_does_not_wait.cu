// The producer learns nothing from its own arrival, so it refills the buffer while the consumer reads it.
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: ptxrun %t.plain.ptx --expect=race
// RUN: %ptx -O2 %plugin -Rpass=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: not ptxrun %t.ptx --expect=deadlock,barrier
// CHECK: {{warning|remark}}: warpfence: {{.*}}'buffer
#include "sync.cuh"

KERNEL(64) {
  __shared__ int buffer[32];
  const int t = threadIdx.x;
  if (t < 32) {
    buffer[t] = in[t];
    named_arrive(1, 64);
    buffer[t] = in[t + 32];
    named_arrive(2, 64);
  } else {
    named_sync(1, 64);
    out[t] = buffer[t - 32];
    named_sync(2, 64);
    out[t - 32] = buffer[t - 32];
  }
}
