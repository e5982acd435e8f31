// What a timer reads depends neither on the schedule nor on a spare barrier, and a wait for it ends.
// RUN: %ptx -O1 %s -o %t.ptx
// RUN: %ptx -O1 -DREFERENCE %s -o %t.reference.ptx
// RUN: ptxrun %t.ptx --same-as=%t.reference.ptx --schedule=11 --print=1:2 | FileCheck %s
// CHECK: argument 1: 1100 1100

KERNEL(64) {
  const int start = __nvvm_read_ptx_sreg_clock();
  NEEDED(__syncthreads();)
  while (__nvvm_read_ptx_sreg_clock() - start < 1000) {}
  out[threadIdx.x] = __nvvm_read_ptx_sreg_clock() - start;
}
