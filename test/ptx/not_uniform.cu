// Each loop's length differs between threads, in a way that is easy to lose: through a second operand, the high
// half of a value, other lanes or the hardware. None may get an aligned barrier.
// RUN: %ptx -O1 %plugin -w %s -o - | FileCheck %s
using Pair = int __attribute__((ext_vector_type(2)));

#define LOOP(name, ...)                                                                                      \
  extern "C" __global__ __launch_bounds__(128) void name(int *out, int n) {                                  \
    __shared__ int slots[128];                                                                               \
    const int t = threadIdx.x;                                                                               \
    int count = 0, sum = t;                                                                                  \
    __VA_ARGS__;                                                                                             \
    for (int i = 0; i < 2 + (count & 3); ++i) {                                                              \
      slots[t] = sum;                                                                                        \
      sum += slots[127 - t];                                                                                 \
    }                                                                                                        \
    out[t] = sum;                                                                                            \
  }

// CHECK-LABEL: .entry uniform
// CHECK: bar.sync
LOOP(uniform, asm("sad.u32 %0, %1, 5, 0;" : "=r"(count) : "r"(n)))
// CHECK-LABEL: .entry high_half
// CHECK-NOT: bar.sync
LOOP(high_half, count = ((unsigned __int128)t << 64 | n) >> 69)
LOOP(vector, count = __builtin_reduce_add(Pair{n, t / 32}))
LOOP(carry, asm volatile("add.cc.u32 %0, %1, -64;" : "=r"(count) : "r"(t));
     asm volatile("addc.u32 %0, %1, 0;" : "=r"(count) : "r"(n)))
LOOP(third_operand, asm("max.f32 %0, %1, %1, %2;" : "=r"(count) : "r"(n), "r"(t / 32)))
LOOP(outer_register, asm volatile(".reg .b32 kept; mov.b32 kept, %0;" ::"r"(t / 32));
     asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, 0; @p mov.b32 kept, 1; mov.b32 %0, kept; }" : "=r"(count) : "r"(n)))
LOOP(frozen, count = __builtin_nondeterministic_value(count))
LOOP(steady_clock, count = __builtin_readsteadycounter())
LOOP(warp_slot, count = __nvvm_read_ptx_sreg_warpid() / 4)
extern "C" __device__ int vprintf(const char *, void *);
LOOP(printed, count = vprintf("", nullptr))
