// Each named pass mends its own kind of fault and no other.
// REDEFINE: %{arch} = sm_100a
// RUN: %ptx -O2 -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// DEFINE: %{pass} =
// DEFINE: %{run} = %opt -passes=%{pass} %t.ll | llc -mcpu=sm_100a -mattr=+ptx88 -o %t.ptx && not ptxrun %t.ptx --batch=%t.batch
// RUN: printf '%%s\n' --kernel=barriers --kernel=fences --kernel=tensor '--kernel=cluster --grid=2 --cluster=2' > %t.batch
// RUN: echo --kernel=beyond_repair >> %t.batch
// DEFINE: %{mended} = FileCheck %s --implicit-check-not='result: clean'

// REDEFINE: %{pass} = warpfence-barriers
// RUN: %{run} | %{mended} -DKERNEL=barriers
// REDEFINE: %{pass} = warpfence-fences
// RUN: %{run} | %{mended} -DKERNEL=fences
// REDEFINE: %{pass} = warpfence-tmem
// RUN: %{run} | %{mended} -DKERNEL=tensor
// REDEFINE: %{pass} = warpfence-cluster
// RUN: %{run} | %{mended} -DKERNEL=cluster
// REDEFINE: %{pass} = warpfence-layout
// RUN: %{run} | not grep 'result: clean'
// REDEFINE: %{pass} = warpfence
// RUN: %{run} | grep 'result: clean' | count 4

// CHECK: kernel: [[KERNEL]]
// CHECK-NEXT: executed:
// CHECK-NEXT: digest:
// CHECK-NEXT: result: clean
#include "tmem.cuh"

#define NAMED_KERNEL(name) extern "C" __global__ __launch_bounds__(32) void name(KERNEL_PARAMETERS)

NAMED_KERNEL(barriers) {
  __shared__ int slots[32];
  slots[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = slots[31 - threadIdx.x];
}

NAMED_KERNEL(fences) {
  __shared__ __align__(16) int rows[32][4];
  for (int &word : rows[threadIdx.x]) word = n;
  bulk_store(out + 4 * threadIdx.x, rows[threadIdx.x], 16);
  bulk_commit();
  bulk_wait<0>();
}

NAMED_KERNEL(tensor) {
  __shared__ unsigned slot;
  const unsigned base = tmem_begin(&slot, 32);
  tmem_store(base, 1);
  tmem_store(base, 2);
  tmem_wait_store();
  tmem_end(base, 32);
}

NAMED_KERNEL(cluster) {
  __shared__ int inbox[32];
  in_block(inbox, cluster_rank() ^ 1)[threadIdx.x] = n;
  cluster_sync();
  out[blockIdx.x * 32 + threadIdx.x] = inbox[threadIdx.x];
}

NAMED_KERNEL(beyond_repair) {
  __shared__ int winner;
  winner = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = winner;
}
