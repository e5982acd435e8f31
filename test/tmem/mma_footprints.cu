// Which lanes and columns of tensor memory each form of tcgen05.mma touches. Each kernel starts one, and stores
// to 16 lanes of one column while it runs.
// RUN: %ptx -O1 %plugin -mllvm -warpfence-mode=check -mllvm -warpfence-strict \
// RUN:   -Rpass-missed=warpfence -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s --implicit-check-not=warpfence:
#include "tmem.cuh"

#define MMA(form, operands, m, n)                                                                            \
  PTX("tcgen05.mma" form ".cta_group::1 " operands ", 0;", : "r"(base), "l"(descriptor(tile)),               \
      "r"(n / 8 << 17 | m / 16 << 24))
#define PLAIN "[%0], %1, %1, %2"
#define DURING(name, lane, column, ...)                                                                      \
  extern "C" __global__ __launch_bounds__(32) void name() {                                                  \
    __shared__ __align__(128) int tile[2048];                                                                \
    __shared__ Mbarrier done;                                                                                \
    __shared__ unsigned slot;                                                                                \
    if (threadIdx.x == 0) mbarrier_init(&done, 1);                                                           \
    const unsigned base = tmem_begin(&slot, 128);                                                            \
    if (threadIdx.x == 0) {                                                                                  \
      __VA_ARGS__;                                                                                           \
      tmem_commit(&done);                                                                                    \
    }                                                                                                        \
    PTX("tcgen05.st.sync.aligned.16x64b.x1.b32 [%0], {0};", : "r"(base + (lane << 16) + column));            \
    tmem_wait_store();                                                                                       \
    mbarrier_wait(&done, 0);                                                                                 \
    tmem_end(base, 128);                                                                                     \
  }
using Mask = int __attribute__((ext_vector_type(4)));
using Tensor = __attribute__((address_space(6))) void *;
extern "C" __device__ void masked(Tensor, long, long, int, bool, Mask, int kind, int collector) __asm__(
    "llvm.nvvm.tcgen05.mma.shared.disable_output_lane.cg1");

DURING(other_half, 16, 0, MMA(".kind::f16", PLAIN, 64, 16))
DURING(past_quarter, 0, 32, MMA(".ws.kind::f16", PLAIN, 32, 128))
DURING(past_scales, 0, 68, MMA(".kind::mxf4.block_scale", PLAIN ", [%0+64], [%0+96]", 128, 64))
DURING(accumulates, 0, 64, MMA(".kind::f16", PLAIN, 128, 16); MMA(".kind::f16", PLAIN, 128, 16))
DURING(kind_is_no_pair, 0, 64, masked((Tensor)(long)base, descriptor(tile), descriptor(tile), 2 << 17 | 8 << 24, 0, {}, 2, 0))
// CHECK: mma_footprints.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
DURING(same_half, 0, 0, MMA(".kind::f16", PLAIN, 64, 16))
// CHECK: mma_footprints.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
DURING(in_quarter, 16, 30, MMA(".ws.kind::f16", PLAIN, 32, 128))
// CHECK: mma_footprints.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
DURING(scales_of_b, 0, 96, MMA(".kind::mxf4.block_scale", PLAIN ", [%0+64], [%0+96]", 128, 64))
// CHECK: mma_footprints.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
DURING(metadata, 0, 64, MMA(".sp.kind::f16", "[%0], %1, %1, [%0+64], %2", 128, 16))
// CHECK: mma_footprints.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
DURING(shapes_differ, 0, 64, MMA(".kind::f16", PLAIN, 128, 16); MMA(".kind::f16", PLAIN, 128, 32))
