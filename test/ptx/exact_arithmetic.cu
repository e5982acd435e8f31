// Each instruction is compared with its definition, in C, on 256 sets of operands. A thread that gets another
// value reads another warp's slot, so a kernel is clean only if the model computes the instruction exactly.
// RUN: %ptx -O0 %plugin -mllvm -warpfence-mode=check -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=warpfence:
using U = unsigned;
using L = long long;

#define SAME(name, actual, expected)                                                                         \
  extern "C" __global__ __launch_bounds__(256) void name(U *out) {                                           \
    __shared__ U slots[256];                                                                                 \
    const U t = threadIdx.x, a = t * 0x9E3779B9 >> t % 5 * 7, b = (t ^ 0xA5) * 0x85EBCA6B, c = t * 7 % 41;   \
    const U d = t * 11 % 37;                                                                                 \
    slots[t] = t;                                                                                            \
    out[t] = slots[t ^ 32 * ((U)(actual) != (U)(expected))];                                                 \
  }
#define PTX(text)                                                                                            \
  ({                                                                                                         \
    U r;                                                                                                     \
    asm(text : "=r"(r) : "r"(a), "r"(b), "r"(c), "r"(d));                                                    \
    r;                                                                                                       \
  })

WRAPPER L clamp(L value, L low, L high) { return value < low ? low : value > high ? high : value; }
WRAPPER U ones(U count) { return count < 32 ? (1U << count) - 1 : ~0U; }
WRAPPER U halves(U low, U high) { return (low & 0xFFFF) | high << 16; }
WRAPPER U sign_extended(U value, U bits) {
  return bits && value >> (clamp(bits, 0, 32) - 1) & 1 ? value | ~ones(bits) : value & ones(bits);
}
WRAPPER U bytes(U a, U b, U first, U second, U third, U fourth) {
  const auto byte = [=](U index) { return (index & 4 ? b : a) >> index % 4 * 8 & 0xFF; };
  return byte(first) | byte(second) << 8 | byte(third) << 16 | byte(fourth) << 24;
}
WRAPPER unsigned long long pair(U low, U high) { return (unsigned long long)high << 32 | low; }

// CHECK: exact_arithmetic.cu:[[@LINE+1]]:{{.*}}warning: warpfence:
SAME(control, PTX("add.u32 %0, %1, %2;"), halves(a + b, (a >> 16) + (b >> 16)))

SAME(packed_sum, PTX("add.u16x2 %0, %1, %2;"), halves(a + b, (a >> 16) + (b >> 16)))
SAME(packed_relu, PTX("max.s16x2.relu %0, %1, %2;"),
     halves(clamp(clamp((short)a, (short)b, 32767), 0, 32767), clamp(clamp((int)a >> 16, (int)b >> 16, 32767), 0, 32767)))
SAME(saturated, PTX("sub.sat.s32 %0, %1, %2;"), clamp((L)(int)a - (int)b, -0x80000000LL, 0x7FFFFFFF))
SAME(saturated_intrinsic, __builtin_elementwise_sub_sat(a, b), a > b ? a - b : 0)
SAME(narrowed, PTX("cvt.s8.s32 %0, %1;"), (signed char)a)
SAME(narrowed_saturated, PTX("cvt.sat.u8.s32 %0, %1;"), clamp((int)a, 0, 255))
SAME(product_24, PTX("mad24.lo.s32 %0, %1, %2, %3;"), sign_extended(a, 24) * sign_extended(b, 24) + c)
SAME(product_24_intrinsic, __nvvm_mul24_ui(a, b), (a & ones(24)) * (b & ones(24)))
SAME(high_product, __nvvm_mulhi_ui(a, b), (unsigned long long)a * b >> 32)

#define M (c % 4)
SAME(forward, PTX("prmt.b32.f4e %0, %1, %2, %3;"), bytes(a, b, M, M + 1, M + 2, M + 3))
SAME(backward, PTX("prmt.b32.b4e %0, %1, %2, %3;"), bytes(a, b, M, M + 7, M + 6, M + 5))
SAME(replicated, PTX("prmt.b32.rc8 %0, %1, %2, %3;"), bytes(a, b, M, M, M, M))
SAME(left_edge, PTX("prmt.b32.ecl %0, %1, %2, %3;"), bytes(a, b, M, clamp(M, 1, 3), clamp(M, 2, 3), 3))
SAME(right_edge, PTX("prmt.b32.ecr %0, %1, %2, %3;"), bytes(a, b, 0, clamp(M, 0, 1), clamp(M, 0, 2), M))
SAME(replicated_half, PTX("prmt.b32.rc16 %0, %1, %2, %3;"), halves(a >> c % 2 * 16, a >> c % 2 * 16))
SAME(swapped, __builtin_bswap32(a), bytes(a, b, 3, 2, 1, 0))

SAME(signed_field, PTX("bfe.s32 %0, %2, %3, %4;"), sign_extended((int)b >> clamp(c, 0, 31), d))
SAME(inserted, PTX("bfi.b32 %0, %1, %2, %3, %4;"), c > 31 ? b : (b & ~(ones(d) << c)) | (a & ones(d)) << c)
SAME(wrapped_mask, PTX("bmsk.wrap.b32 %0, %3, %4;"), ones(d % 32) << c % 32)
SAME(extended, PTX("szext.clamp.s32 %0, %2, %3;"), sign_extended(b, c))
SAME(shift_amount, PTX("bfind.shiftamt.u32 %0, %1;"), a ? __builtin_clz(a) : -1)
SAME(funnel_left, PTX("shf.l.clamp.b32 %0, %1, %2, %3;"), pair(a, b) << clamp(c, 0, 32) >> 32)
SAME(funnel_right, PTX("shf.r.wrap.b32 %0, %1, %2, %3;"), pair(a, b) >> c % 32)
SAME(truth_table, PTX("lop3.b32 %0, %1, %2, %3, 0x35;"), ~((a & b) | (~a & c)))

SAME(inner_scope, PTX("{ .reg .b32 x; mov.b32 x, %1; { .reg .b32 x; mov.b32 x, %2; } mov.b32 %0, x; }"), a)
SAME(label_twice,
     PTX("{ .reg .pred p; setp.lt.u32 p, %3, 9; mov.b32 %0, 0; { @p bra skip; add.u32 %0, %0, 1; skip: }"
         "{ @!p bra skip; add.u32 %0, %0, 2; skip: } }"),
     c < 9 ? 2 : 1)

using Flags = bool __attribute__((ext_vector_type(8)));
SAME(bit_of_vector, __builtin_bit_cast(Flags, (unsigned char)a)[3], a >> 3 & 1)
SAME(overflowing_sum, ({ U sum; __builtin_add_overflow(a, b, &sum); sum; }), a + b)
