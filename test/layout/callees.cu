// Callees' variables and workspaces, also in a callee that kernels with different layouts share.
// RUN: %{compare}
// REDEFINE: %{flags} = -O0 -g
// RUN: %{compare}
// RUN: %ptx -I%S/Inputs -g -emit-llvm %plugin -mllvm -warpfence-layout=always %s -o %t.ll
// RUN: %opt -passes=verify -S %t.ll | FileCheck %s
// CHECK: @around_warpfence_pool = internal addrspace(3) global [1024 x i8] undef, align 16, !dbg
// CHECK: !DIExpression(DW_OP_plus_uconst, 512
#include "cases.cuh"

#include <warpfence/workspace.h>

#define OUTLINED __device__ __attribute__((noinline))

OUTLINED int mirror(int value) {
  __shared__ int buffer[THREADS];
  return exchange(buffer, value);
}

OUTLINED int mirror_twice(int value) { return mirror(mirror(value) + 1); }

template <int Words, int Alignment> OUTLINED int through_workspace(int value, int *misaligned) {
  int *workspace = static_cast<int *>(WARPFENCE_WORKSPACE(Words * sizeof(int), Alignment));
  if (shared_address(workspace) % Alignment) *misaligned = 1;
  return exchange(workspace + Words - THREADS, value);
}

// bytes: 1024
CASE(around) {
  __shared__ int kept[THREADS], before[THREADS];
  kept[T] = exchange(before, in[T]);
  const int value = mirror_twice(in[T]);
  out[T] = value + kept[MIRROR];
}

// bytes: 512
CASE(between) {
  __shared__ int middle[THREADS];
  out[T] = mirror(exchange(middle, mirror(in[T])));
}

// bytes: 512
CASE(left_alone) { out[T] = mirror_twice(in[T]); }

// The total is the end of the aligned workspace or of what lies behind it, never a sum of sizes.
// bytes: 576
CASE(aligned_workspaces) {
  __shared__ char table[44];
  __shared__ Mbarrier done;
  if (T == 0) mbarrier_init(&done, THREADS);
  if (T < sizeof table) table[T] = in[T];
  const int value = through_workspace<131, 128>(through_workspace<THREADS, 64>(in[T], scratch), scratch);
  mbarrier_arrive(&done);
  mbarrier_wait(&done, 0);
  out[T] = value + table[T % sizeof table];
}

// The function's address is taken, so its variable stays where it is.
// bytes: 1024
CASE(through_pointer) {
  __shared__ int before[THREADS];
  int (*volatile function)(int) = mirror;
  out[T] = function(exchange(before, in[T]));
}

// Dynamic memory started at a multiple of 512, and still does.
// bytes: 1024 --shared=512
CASE(dynamic_base) {
  __shared__ int a[THREADS + 1], b[THREADS - 1], c[THREADS];
  extern __shared__ int dynamic[];
  if (T < THREADS - 1) b[T] = in[T];
  __syncthreads();
  const int value = b[T / 2];
  __syncthreads();
  out[T] = exchange(dynamic, exchange(c, exchange(a, value)));
}
