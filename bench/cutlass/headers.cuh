// CUTLASS's GEMM headers, with the calls that switches.cuh can define away routed through it.
// Each macro is set after the real definition and only round the headers whose uses it should rename.
#pragma once

#include "switches.cuh"

#include <cute/tensor.hpp>

#define cluster_arrive_relaxed switched_cluster_arrive
#define cluster_wait switched_cluster_wait

#include <cutlass/gemm/collective/collective_builder.hpp>

#define fence_view_async_shared switched_proxy_fence
#define fence_view_async_tmem_load switched_tmem_wait
#define NamedBarrier SwitchedEpilogueBarrier
#include <cutlass/epilogue/collective/collective_builder.hpp>
#undef fence_view_async_shared
#undef fence_view_async_tmem_load
#undef NamedBarrier

#define NamedBarrier SwitchedAllocBarrier
#include <cutlass/gemm/kernel/gemm_universal.hpp>
#undef NamedBarrier

#undef cluster_arrive_relaxed
#undef cluster_wait

#include <cutlass/device_kernel.h>
