// The recorded need is never more than a launch touches, and for these kernels no less.
// RUN: %ptx -O2 %plugin -Rpass=warpfence %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: %clang -x c -I%S/../../include %S/Inputs/print_need.c -o %t.print
// RUN: %python %S/Inputs/compare_need.py %t.print %t.ptx | FileCheck %s --check-prefix=RAN
// RUN: ptxas -arch=%{arch} %t.ptx -o %t.cubin
// RAN-COUNT-16: checked
// RAN-NOT: checked

// Nothing is recorded with the layout off, or when only checking.
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=off %s -o - | not grep warpfence_need
// RUN: %ptx -O2 %plugin -mllvm -warpfence-mode=check %s -o - | not grep warpfence_need
#include "sync.cuh"

extern __shared__ __align__(128) int words[];
#define DYNAMIC(name) extern "C" __global__ void name(KERNEL_PARAMETERS)
#define T threadIdx.x

WRAPPER void keep(int *out, int value) {
  __syncthreads();
  out[threadIdx.y * blockDim.x + T] = value;
}

// CHECK: per_thread needs 4*blockDim.x bytes of dynamic shared memory
DYNAMIC(per_thread) { words[T] = in[T]; }

// CHECK: carved needs 6*blockDim.x bytes
DYNAMIC(carved) {
  words[T] = in[T];
  reinterpret_cast<short *>(words + blockDim.x)[T] = 1;
}

// CHECK: strided needs (0 < arg3)*4*arg3 bytes
DYNAMIC(strided) {
  for (int i = T; i < n; i += blockDim.x) words[i] = in[i];
}

DYNAMIC(strided_by_pointer) {
  for (int *at = words + T; at < words + n; at += blockDim.x) *at = 1;
}

DYNAMIC(guarded) {
  if (T < n) words[T] = in[T];
}

DYNAMIC(early_return) {
  const int g = blockIdx.x * blockDim.x + T;
  if (g >= n) return;
  words[2 * T + 1] = in[g];
}

DYNAMIC(per_warp) {
  if (T % 32 == 0) words[T / 32] = in[T];
}

DYNAMIC(rows_downward) {
  for (int row = n % 7; row > 0; --row) words[row * blockDim.x + T] = row;
}

DYNAMIC(ring) {
  int sum = 0;
  for (int tile = 0; tile < n; ++tile) sum += words[tile % 3 * blockDim.x + T] = in[tile];
  keep(out, sum);
}

DYNAMIC(tree) {
  words[T] = in[T];
  for (unsigned half = blockDim.x / 2; half; half /= 2) {
    __syncthreads();
    if (T < half) words[T] += words[T + half];
  }
}

// CHECK: padded needs {{.*}}staticBytes{{.*}} & -128
DYNAMIC(padded) {
  const auto end = reinterpret_cast<unsigned long long>(words + n);
  reinterpret_cast<int *>((end + 127) & ~127ULL)[T] = 1;
}

DYNAMIC(by_mode) {
  int *target = n == 5 ? words + 1000 : words;
  if (n > 64) target += n;
  target[T] = 1;
}

DYNAMIC(copied) {
  copy_async(words + 8 + T, in + T);
  copy_commit();
  copy_wait<0>();
}

DYNAMIC(tile_2d) { words[threadIdx.y * (blockDim.x + 1) + T] = 1; }

DYNAMIC(strided_2d) {
  for (int i = threadIdx.y * blockDim.x + T; i < n; i += blockDim.x * blockDim.y) words[i] = 1;
}

// Only the first store is certain.
DYNAMIC(partial_scatter) {
  words[T] = 0;
  __syncthreads();
  if (in[T] > 2000) words[5000] = 1;
  keep(out, words[blockDim.x + in[T]]);
}

// CHECK-NOT: unprovable{{.*}} needs
DYNAMIC(unprovable_index) { keep(out, words[in[T]]); }

DYNAMIC(unprovable_guard) {
  if (in[0] > 2000) words[T] = 1;
}

DYNAMIC(unprovable_exit) {
  if (in[0] < 2000) asm volatile("exit;");
  words[T] = 1;
}

DYNAMIC(unprovable_own_size) {
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  for (unsigned i = T; i < bytes / 4; i += blockDim.x) words[i] = 0;
}
