// Tests and masks of addresses are exact: each kernel races only if its condition holds.
// RUN: %ptx -O0 %plugin -mllvm -warpfence-mode=check -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=warpfence:
#include "sync.cuh"

#define RACES_IF(name, condition)                                                                            \
  extern "C" __global__ __launch_bounds__(64) void name(int *out) {                                          \
    __shared__ __align__(64) int slots[64];                                                                  \
    int own[2], t = threadIdx.x;                                                                             \
    slots[t] = t;                                                                                            \
    out[blockIdx.x * 64 + t] = slots[t ^ 32 * (bool)(condition)];                                            \
  }

RACES_IF(stack_is_global, __nvvm_isspacep_global(t % 2 ? own : own + 1))
RACES_IF(own_rank_is_remote, !__nvvm_isspacep_shared(in_block(slots, cluster_rank())))
RACES_IF(peer_is_outside_cluster, !__nvvm_isspacep_shared_cluster(in_block(slots, cluster_rank() ^ 1)))
RACES_IF(misaligned, __builtin_align_down(slots + t % 16, 64) != slots)
// CHECK: addresses.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
RACES_IF(stack_is_local, __nvvm_isspacep_local(t % 2 ? own : out))
// CHECK: addresses.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
RACES_IF(peer_is_remote, !__nvvm_isspacep_shared(in_block(slots, cluster_rank() ^ 1)))
