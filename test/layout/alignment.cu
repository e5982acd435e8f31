// Packing keeps the alignment that code relies on without declaring it.
// RUN: %ptx -O1 -I%S/Inputs %plugin -mllvm -warpfence-layout=always -mllvm -warpfence-report=%t.report %s -o %t.ptx
// RUN: cat %t.report/*.json | %python -c "import json, sys; \
// RUN:   [print(k['name'], b['name'], b['offset_after']) for k in json.load(sys.stdin)['kernels'] \
// RUN:    for b in k['shared_memory']['buffers']]" | FileCheck %s
// RUN: rm -r %t.report
#include "cases.cuh"

// Each kernel keeps `odd` throughout, and is smallest with that first.
template <class Use> WRAPPER void around(int *odd, int *after, const int *in, int *out, Use use) {
  if (T < 33) odd[T] = in[T];
  const int value = use();
  __syncthreads();
  out[T] = exchange(after, value) + odd[T % 33];
}

// CHECK: swizzled tile {{(0|256)$}}
CASE(swizzled) {
  __shared__ int tile[THREADS], odd[33], after[THREADS + 9];
  around(odd, after, in, out, [&] {
    *reinterpret_cast<int *>(reinterpret_cast<unsigned long long>(tile + T) ^ (T & 8) << 4) = in[T];
    __syncthreads();
    return tile[MIRROR];
  });
}

// CHECK: operands a 0
// CHECK: operands b 2048
CASE(operands) {
  __shared__ __align__(128) int a[512], b[64], odd[33], after[THREADS];
  around(odd, after, in, out, [&] {
    for (int i = T; i < 512; i += THREADS) a[i] = in[i];
    if (T < 64) b[T] = in[T];
    proxy_fence();
    __syncthreads();
    int sums[4] = {};
    wgmma(sums, a, b);
    wgmma_wait();
    return sums[0];
  });
}
