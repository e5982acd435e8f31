// The loop in the asm is not understood, so the accesses that it orders are unchecked, and no warning.
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: %ptx -O2 %plugin -Werror %s -o %t.ptx
// RUN: diff %t.plain.ptx %t.ptx
KERNEL(64) {
  __shared__ int sums[64], ready[64];
  const int t = threadIdx.x;
  ready[t] = 0;
  __syncthreads();
  int total = in[t];
  if (t) {
    asm volatile("{ .reg .pred idle; .reg .b32 seen;\nagain: ld.volatile.shared.b32 seen, [%0];\n"
                 "setp.eq.s32 idle, seen, 0; @idle bra again; }" ::"r"(shared_address(&ready[t - 1])) : "memory");
    __threadfence_block();
    total += sums[t - 1];
  }
  out[t] = sums[t] = total;
  __threadfence_block();
  atomicExch(&ready[t], 1);
}
