// The meaning of the arithmetic opcodes. Values are kept zero-extended to 64 bits.
#ifndef WF_IR_COMPUTE_H
#define WF_IR_COMPUTE_H

#include "ir/opcode.h"
#include "support/math.h"

uint64_t wf_compute_rare(wf_opcode code, unsigned bits, unsigned from, uint64_t a, uint64_t b, uint64_t c);

// `from` is the width of `a`. The result is not yet cut to `bits`. Division by zero gives zero.
static inline __attribute__((always_inline)) uint64_t wf_compute_wide(wf_opcode code, unsigned bits,
                                                                      unsigned from, uint64_t a, uint64_t b,
                                                                      uint64_t c) {
  int64_t x = wf_signed(a, from), y = wf_signed(b, from);
  switch (code) {
  case WF_OP_ADD: return a + b;
  case WF_OP_SUB: return a - b;
  case WF_OP_MUL: return a * b;
  case WF_OP_UDIV: return b ? a / b : 0;
  case WF_OP_UREM: return b ? a % b : 0;
  case WF_OP_SDIV: return y == -1 ? -a : y ? (uint64_t)(x / y) : 0;
  case WF_OP_SREM: return y == -1 || !y ? 0 : (uint64_t)(x % y);
  case WF_OP_SHL: return b < 64 ? a << b : 0;
  case WF_OP_LSHR: return b < 64 ? a >> b : 0;
  case WF_OP_ASHR: return (uint64_t)(x >> WF_MIN(b, 63));
  case WF_OP_AND: return a & b;
  case WF_OP_OR: return a | b;
  case WF_OP_XOR: return a ^ b;
  case WF_OP_UMIN: return WF_MIN(a, b);
  case WF_OP_UMAX: return WF_MAX(a, b);
  case WF_OP_SMIN: return x < y ? a : b;
  case WF_OP_SMAX: return x > y ? a : b;
  case WF_OP_EQ: return a == b;
  case WF_OP_NE: return a != b;
  case WF_OP_ULT: return a < b;
  case WF_OP_ULE: return a <= b;
  case WF_OP_SLT: return x < y;
  case WF_OP_SLE: return x <= y;
  case WF_OP_SELECT: return a ? b : c;
  case WF_OP_ZEXT: return a;
  case WF_OP_SEXT: return (uint64_t)x;
  default: return wf_compute_rare(code, bits, from, a, b, c);
  }
}

static inline uint64_t wf_compute(wf_opcode code, unsigned bits, unsigned from, uint64_t a, uint64_t b,
                                  uint64_t c) {
  return wf_compute_wide(code, bits, from, a, b, c) & wf_low_mask(bits);
}

// The bits of a float or a double; narrower types hold the integer part instead.
uint64_t wf_real_bits(double value, unsigned bits);

#endif
