// A loop in asm is a wait only if nothing but its test, or a trap, ends it.
// RUN: %ptx -O1 %plugin -Rpass-missed=warpfence -Rpass=warpfence %s -o %t.ptx 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=warpfence:
#include "sync.cuh"

#define TEST "mbarrier.try_wait.parity.shared.b64 p, [%0], 0;"
#define HAND_OVER(name, loop)                                                                                \
  extern "C" __global__ __launch_bounds__(64) void name(int *out) {                                          \
    __shared__ Mbarrier ready;                                                                               \
    __shared__ int value;                                                                                    \
    if (threadIdx.x == 0) mbarrier_init(&ready, 1);                                                          \
    __syncthreads();                                                                                         \
    if (threadIdx.x == 0) {                                                                                  \
      value = 1;                                                                                             \
      mbarrier_arrive(&ready);                                                                               \
    }                                                                                                        \
    PTX("{ .reg .pred p, q; .reg .b32 n; mov.b32 n, 0;" loop "}", : "r"(shared_address(&ready)));            \
    out[threadIdx.x] = value;                                                                                \
  }
#define COUNT "add.u32 n, n, 1; setp.lt.u32 q, n, 1000;"

HAND_OVER(sleeps, "again:" TEST "@p bra done; nanosleep.u32 20; bra again; done:")
HAND_OVER(traps_in_the_end, "again:" TEST "@p bra done;" COUNT "@q bra again; trap; done:")
// CHECK: asm_loops.cu:[[@LINE+1]]:{{.*}}warpfence: incomplete: {{.*}}a loop in inline asm
HAND_OVER(gives_up, "again:" TEST "@p bra done;" COUNT "@q bra again; done:")
// CHECK: asm_loops.cu:[[@LINE+1]]:{{.*}}warpfence: incomplete: {{.*}}a loop in inline asm
HAND_OVER(arrives_meanwhile, "again: mbarrier.arrive.shared.b64 _, [%0];" TEST "@!p bra again;")
