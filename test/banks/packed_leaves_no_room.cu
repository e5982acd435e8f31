// Four variables share a pool, and so one map. It is never a padding, for which a pool has no room.
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=always %s -o %t.ptx && FileCheck %s < %t.ptx && ptxrun %t.ptx
// CHECK-NOT: warpfence_padded
// CHECK: warpfence_pool[
// CHECK-NOT: warpfence_padded
#define TURN(name) \
  __shared__ __align__(16) int name[256]; \
  for (int i = 0; i < n; ++i) { \
    name[t % 8 * 32 + t / 8] = v; \
    __syncthreads(); \
    v += name[t]; \
    __syncthreads(); \
  }

KERNEL(64) {
  const int t = threadIdx.x;
  int v = in[t];
  TURN(a) TURN(b) TURN(c) TURN(d)
  out[t] = v;
}
