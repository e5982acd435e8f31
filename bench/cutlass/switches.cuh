// The pieces of CUTLASS's synchronisation that a test can define away, each behind one function:
//   -DDROP_PROXY_FENCE      the epilogue's fence between its shared stores and the TMA store
//   -DDROP_NAMED_BARRIER    the epilogue's named barrier
//   -DDROP_CLUSTER_BARRIER  the cluster barrier that publishes the mbarriers at start-up
//   -DDROP_TMEM_WAIT        the wait for tensor-memory loads before the accumulator is released
//   -DDROP_ALLOC_BARRIER    the barrier between tcgen05.alloc and the warps that read its result
// A GEMM takes half a minute to parse, so the tests also compile this file alone, with -DSWITCH_LINKAGE=,
// and link it over a GEMM's bitcode.
#pragma once

#include "prelude.cuh"

#include <cute/arch/cluster_sm90.hpp>
#include <cutlass/arch/barrier.h>

#ifndef SWITCH_LINKAGE
#define SWITCH_LINKAGE __forceinline__
#endif

namespace cute {

__device__ SWITCH_LINKAGE void switched_cluster_arrive() {
#ifndef DROP_CLUSTER_BARRIER
  cluster_arrive_relaxed();
#endif
}

__device__ SWITCH_LINKAGE void switched_cluster_wait() {
#ifndef DROP_CLUSTER_BARRIER
  cluster_wait();
#endif
}

} // namespace cute

namespace cutlass::arch {

__device__ SWITCH_LINKAGE void switched_proxy_fence() {
#ifndef DROP_PROXY_FENCE
  fence_view_async_shared();
#endif
}

__device__ SWITCH_LINKAGE void switched_tmem_wait() {
#ifndef DROP_TMEM_WAIT
  fence_view_async_tmem_load();
#endif
}

__device__ SWITCH_LINKAGE void switched_epilogue_sync([[maybe_unused]] uint32_t threads,
                                                      [[maybe_unused]] ReservedNamedBarriers id) {
#ifndef DROP_NAMED_BARRIER
  NamedBarrier::sync(threads, id);
#endif
}

__device__ SWITCH_LINKAGE void switched_alloc_arrive([[maybe_unused]] const NamedBarrier &barrier) {
#ifndef DROP_ALLOC_BARRIER
  barrier.arrive();
#endif
}

__device__ SWITCH_LINKAGE void switched_alloc_wait([[maybe_unused]] const NamedBarrier &barrier) {
#ifndef DROP_ALLOC_BARRIER
  barrier.arrive_and_wait();
#endif
}

struct SwitchedEpilogueBarrier : NamedBarrier {
  using NamedBarrier::NamedBarrier;
  using NamedBarrier::sync;
  __device__ static void sync(uint32_t threads, ReservedNamedBarriers id) {
    switched_epilogue_sync(threads, id);
  }
};

struct SwitchedAllocBarrier : NamedBarrier {
  using NamedBarrier::arrive;
  using NamedBarrier::arrive_and_wait;
  using NamedBarrier::NamedBarrier;
  __device__ void arrive() const { switched_alloc_arrive(*this); }
  __device__ void arrive_and_wait() const { switched_alloc_wait(*this); }
};

} // namespace cutlass::arch
