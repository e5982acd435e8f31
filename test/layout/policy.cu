// When `auto` packs, and what is said.
// REDEFINE: %{arch} = sm_90
// DEFINE: %{build} = %ptx -O2 -I%S/Inputs -gline-tables-only %plugin -Rpass=warpfence %s
// RUN: %{build} -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not=warpfence:
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not=_pool[ < %t.ptx
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: %{build} -mllvm -warpfence-mode=check -o - | not grep _pool
// RUN: %{build} -mllvm -warpfence-layout=off -o - 2>&1 | not grep -E '_pool|remark'
// RUN: not %{build} -DTOO_BIG -o %t.ptx 2>&1 | FileCheck %s --check-prefix=ERROR

// A second run finds nothing more to do.
// RUN: %{build} -emit-llvm -Xclang -disable-llvm-passes -o %t.ll
// RUN: %opt -passes=warpfence -warpfence-layout=always -S < %t.ll > %t.once.ll
// RUN: %opt -passes=warpfence -warpfence-layout=always -S < %t.once.ll | diff %t.once.ll -
#include "cases.cuh"

template <int Words, bool Separated> WRAPPER void two_phases(const int *in, int *out) {
  __shared__ int a[Words], b[Words];
  a[T] = in[T];
  __syncthreads();
  const int value = a[in[T] % THREADS];
  if (Separated) __syncthreads();
  b[T] = value;
  __syncthreads();
  out[T] = b[MIRROR];
}

// CHECK: remark: warpfence: -warpfence-layout=always would cut {{.*}} small from 1024 to as little as 512 bytes
CASE(small) { two_phases<THREADS, true>(in, out); }

// CHECK: remark: warpfence: packed the static shared memory of few_blocks from 40000 into 20000 bytes,
// CHECK-SAME: so an SM holds up to 11 blocks, not 5
// PTX: few_blocks_warpfence_pool[20000]
CASE(few_blocks) { two_phases<5000, true>(in, out); }

// CHECK: remark: warpfence: -warpfence-layout=always would cut {{.*}} needs_barrier from 40008
CASE(needs_barrier) { two_phases<5001, false>(in, out); }

// CHECK: remark: warpfence: -warpfence-layout=always would cut {{.*}} unknown_size from 40016
extern "C" __global__ void unknown_size(KERNEL_PARAMETERS) { two_phases<5002, true>(in, out); }

// CHECK-DAG: remark: warpfence: packed the static shared memory of over_limit from 64000 into 32000 bytes
// CHECK-DAG: remark: warpfence: {{.*}} inserted
// PTX: over_limit_warpfence_pool[32000]
CASE(over_limit) { two_phases<8000, false>(in, out); }

#ifdef TOO_BIG
// ERROR: error: {{.*}}warpfence: too_big needs 64000 bytes of static shared memory even when packed,
// ERROR-SAME: and sm_90 allows 49152
// ERROR-NEXT: bytes align offset variable
// ERROR-NEXT: 32000 4 0 left (live with right)
// ERROR-NEXT: 32000 4 32000 right (live with left)
// ERROR-NEXT: 512 4 0 after
CASE(too_big) {
  __shared__ int left[8000], right[8000], after[THREADS];
  left[T] = right[MIRROR] = in[T];
  __syncthreads();
  const int value = left[MIRROR] + right[T];
  __syncthreads();
  out[T] = exchange(after, value);
}
#endif
