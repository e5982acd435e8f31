// Four variables share a pool that is smaller than any of them rounded up. There is no room to pad them.
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=always %s -o %t.ptx && FileCheck %s < %t.ptx && ptxrun %t.ptx
// CHECK-NOT: warpfence_padded
// CHECK: warpfence_pool[
// CHECK-NOT: warpfence_padded
#define TURN(name)                                                                                           \
  __shared__ __align__(16) int name[1022];                                                                   \
  name[16 * t] = v;                                                                                          \
  __syncthreads();                                                                                           \
  v += name[16 * (63 - t)];                                                                                  \
  __syncthreads();

KERNEL(64) {
  const int t = threadIdx.x;
  int v = in[t];
  TURN(a) TURN(b) TURN(c) TURN(d)
  out[t] = v;
}
