// The load only makes a guess, which the compare-and-swap checks. It needs no barrier, however the loop is written.
// RUN: %ptx -O2 %plugin %s -o - -Werror | FileCheck %s
// CHECK: .entry kernel
// CHECK-NOT: {{bar(rier)?\.}}
KERNEL(64) {
  int guess = *out, found = atomicCAS(out, guess, guess + 1);
  while (found != guess) {
    guess = found;
    found = atomicCAS(out, guess, guess + 1);
  }
}
