// Sizes are added up before anything is inlined, and a call tree that is too large is not tried again for the
// next kernel. So this takes little memory, and the last kernel is still repaired.
// UNSUPPORTED: sanitize
// RUN: prlimit --as=1000000000 %ptx -O0 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// CHECK: incomplete: {{.*}} too large once its calls are inlined {{.*}} and 39 more
// CHECK: remark: warpfence: {{.*}}bar.sync

#define TEN(statement) statement statement statement statement statement statement statement statement statement statement

template <int Depth> __device__ void wide(int *slots) {
  if constexpr (Depth == 0) {
    slots[threadIdx.x] += 1;
  } else {
    TEN(TEN(wide<Depth - 1>(slots);))
  }
}

template <int Number> __global__ void shares_tree(int *data) { wide<4>(data + Number); }
#define FOUR(n) shares_tree<n>, shares_tree<n + 1>, shares_tree<n + 2>, shares_tree<n + 3>
#define TWENTY(n) FOUR(n), FOUR(n + 4), FOUR(n + 8), FOUR(n + 12), FOUR(n + 16)
__device__ void (*kernels[])(int *) = {TWENTY(0), TWENTY(20)};

template <int> __global__ __launch_bounds__(64) void small(int *out) {
  __shared__ int slots[64];
  slots[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = slots[63 - threadIdx.x];
}
__device__ void (*last)(int *) = small<0>;
