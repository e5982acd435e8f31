// A kernel that never reads threadIdx is meant for one thread. It is left unchanged, and not called clean.
// RUN: %ptx -O1 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning: --implicit-check-not=inserted
// RUN: %ptx -O1 %plugin -mllvm -warpfence-block=64,1,1 -Rpass=warpfence %s -o %t.ptx 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STATED
// CHECK: incomplete: the kernel never reads threadIdx
// STATED: overwrites {{.*}} may still read it

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += out[i];
  out[0] = sum;
}
