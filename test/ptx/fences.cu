// A relaxed arrival publishes only what a release fence of a wide enough scope covers.
// RUN: %ptx -O1 %plugin -mllvm -warpfence-mode=check -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=warpfence:
#include "sync.cuh"

#define EXCHANGE(name, peer, fence)                                                                          \
  extern "C" __global__ __launch_bounds__(64) void name(int *out) {                                          \
    __shared__ int slots[64];                                                                                \
    slots[threadIdx.x] = 1;                                                                                  \
    fence;                                                                                                   \
    cluster_arrive_relaxed();                                                                                \
    cluster_wait();                                                                                          \
    out[blockIdx.x * 64 + threadIdx.x] = in_block(slots, cluster_rank() ^ peer)[63 - threadIdx.x];           \
    cluster_sync();                                                                                          \
  }

EXCHANGE(in_block_by_block, 0, __threadfence_block())
EXCHANGE(peer_by_cluster, 1, PTX("fence.release.cluster;", :); __threadfence_block())
// CHECK: fences.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
EXCHANGE(peer_by_block, 1, __threadfence_block())
// CHECK: fences.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
EXCHANGE(acquires_in_ptx, 0, PTX("fence.acquire.gpu;", :))
// CHECK: fences.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
EXCHANGE(acquires_in_c, 0, __atomic_thread_fence(__ATOMIC_ACQUIRE))

// LLVM keeps the ordering of a compare-and-swap, and drops that of an exchange.
#define SIGNAL(name, ...)                                                                                    \
  extern "C" __global__ __launch_bounds__(64) void name(int *out) {                                          \
    __shared__ int value, flag;                                                                              \
    int zero = 0;                                                                                            \
    if (threadIdx.x == 0) flag = 0;                                                                          \
    __syncthreads();                                                                                         \
    if (threadIdx.x == 0) value = 1, __VA_ARGS__;                                                            \
    while (!__atomic_load_n(&flag, __ATOMIC_ACQUIRE)) {}                                                     \
    out[threadIdx.x] = value;                                                                                \
  }
SIGNAL(swaps, __atomic_compare_exchange_n(&flag, &zero, 1, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
// CHECK: fences.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
SIGNAL(exchanges, __atomic_exchange_n(&flag, 1, __ATOMIC_RELEASE))
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx
// PTX-LABEL: .entry exchanges
// PTX-NOT: {{fence|membar|release}}
// PTX: atom.shared.exch.b32
