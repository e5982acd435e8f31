// A plain store straight after a fence raises a flag, and does not race with the polls. Data beside it still can.
// RUN: %leaves_alone --block=64 -DFLAGS='__shared__ int flags[64]; flags[t] = 0; __syncthreads()' -DMARK=1
// RUN: %leaves_alone --block=64 -DFLAGS='int *flags = scratch' -DMARK=n
// RUN: %ptx -O2 %plugin %s -o %t.ptx -DFLAGS='int *flags = scratch' -DMARK='in[t] | 1' 2>&1 | FileCheck %s
// CHECK: warning: warpfence: thread

KERNEL(64) {
  const int t = threadIdx.x;
  FLAGS;
  if (t < 32) {
    __threadfence();
    flags[t] = MARK;
  } else {
    while (!((volatile int *)flags)[t - 32]) {}
  }
  out[t] = t;
}
