// Accesses in assembly with 32-bit addresses and no memory clobber.
// RUN: %repairs race

KERNEL(64) {
  __shared__ __align__(8) int pairs[128];
  const unsigned base = shared_address(pairs), t = threadIdx.x;
  asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(base + 8 * t), "r"(in[t]), "r"(t));
  NEEDED(__syncthreads();)
  int value;
  asm volatile("{ .reg .u32 a; add.u32 a, %1, 4; ld.shared.b32 %0, [a+-4]; }" : "=r"(value) : "r"(base + 8 * (63 - t)));
  out[t] = value;
}
