// A loop with two entries holds a race. The kernel must not be called clean, and must not hang.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: not ptxrun %t.ptx --expect=deadlock,barrier,unsupported
// RUN: not ptxrun %t.ptx --n=5 --expect=deadlock,barrier,unsupported
// CHECK: warpfence:

KERNEL(64) {
  __shared__ int slots[64];
  int value = in[threadIdx.x], round = 0;
  if (n % 2) goto read;
write:
  slots[threadIdx.x] = value;
read:
  value += slots[63 - threadIdx.x];
  if (++round < n) goto write;
  out[threadIdx.x] = value;
}
