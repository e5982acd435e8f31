// Inlined, this kernel would have a billion stores. It is given up on quickly, and left as it is.
// RUN: %ptx -O0 %s -o %t.ptx
// RUN: %ptx -O0 %plugin -Werror -Rpass-missed=warpfence %s -o %t.after.ptx 2>&1 | FileCheck %s
// RUN: diff %t.ptx %t.after.ptx
// CHECK: remark: warpfence: {{.*}}[-Rpass-missed=warpfence]

template <int Depth> __device__ void spread(int *slots) {
  if constexpr (Depth == 0) {
    slots[threadIdx.x] += slots[0];
  } else {
    spread<Depth - 1>(slots);
    spread<Depth - 1>(slots);
  }
}

KERNEL(64) {
  __shared__ int slots[64];
  spread<30>(slots);
}
