// One thread at most holds the key. That the store might meet itself is said, and its load gets no barrier.
// RUN: %ptx -O1 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not=warning: --implicit-check-not=inserted
// CHECK: incomplete: {{.*}} store different values to 'finder

KERNEL(128) {
  __shared__ int finder;
  if (in[threadIdx.x] == n) {
    finder = threadIdx.x;
    *out = finder;
  }
}
