// A long loop is cut short to save time. What the prover leaves open in it is still looked for, to the last round.
// RUN: %ptx -O2 %plugin %s -o %t.ptx -Rpass=warpfence 2>&1 | FileCheck %s
// RUN: ptxrun %t.ptx
// CHECK: remark: {{.*}}inserted
KERNEL(64) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  int sum = 0, from = 0;
  for (int round = 0; round < 200; ++round) {
    tile[t] = in[t] + round;
    sum += tile[(t + from) % 64];
    __syncthreads();
    from = (round * round / 22500) * 32;
  }
  out[t] = sum;
}
