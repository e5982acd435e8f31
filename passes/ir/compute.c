#include "ir/compute.h"

#include <math.h>
#include <string.h>

static double real_of(uint64_t value, unsigned bits) {
  if (bits < 32) return (double)wf_signed(value, bits);
  double wide = 0;
  float narrow = 0;
  uint32_t word = (uint32_t)value;
  memcpy(&wide, &value, sizeof wide);
  memcpy(&narrow, &word, sizeof narrow);
  return bits == 32 ? narrow : wide;
}

static uint64_t integer_of(double value) { return fabs(value) < 0x1p62 ? (uint64_t)(int64_t)value : 0; }

uint64_t wf_real_bits(double value, unsigned bits) {
  if (isnan(value)) return 0; // a NaN's payload differs between hosts
  if (bits < 32) return integer_of(value) & wf_low_mask(bits);
  uint64_t wide = 0;
  uint32_t word = 0;
  float narrow = (float)value;
  memcpy(&wide, &value, sizeof wide);
  memcpy(&word, &narrow, sizeof word);
  return bits == 32 ? word : wide;
}

static uint64_t compute_real(wf_opcode code, unsigned bits, double x, double y) {
  switch (code) {
  case WF_OP_FADD: return wf_real_bits(x + y, bits);
  case WF_OP_FSUB: return wf_real_bits(x - y, bits);
  case WF_OP_FMUL: return wf_real_bits(x * y, bits);
  case WF_OP_FDIV: return y == 0 ? 0 : wf_real_bits(x / y, bits);
  case WF_OP_FMIN: return wf_real_bits(x < y ? x : y, bits);
  case WF_OP_FMAX: return wf_real_bits(x > y ? x : y, bits);
  case WF_OP_FEQ: return x == y;
  case WF_OP_FLT: return x < y;
  case WF_OP_FLE: return x <= y;
  case WF_OP_FLOOR: return wf_real_bits(floor(x), bits);
  case WF_OP_CEIL: return wf_real_bits(ceil(x), bits);
  case WF_OP_LOG2: return wf_real_bits(log2(x), bits);
  case WF_OP_EXP2: return wf_real_bits(exp2(x), bits);
  case WF_OP_SQRT: return wf_real_bits(sqrt(x), bits);
  case WF_OP_TO_INT: return integer_of(x);
  default: return wf_real_bits(x, bits);
  }
}

static uint64_t reverse(uint64_t value, unsigned bits) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < bits; ++i) reversed = reversed << 1 | (value >> i & 1);
  return reversed;
}

static uint64_t permute(uint64_t bytes, uint64_t selector) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; ++i, selector >>= 4) {
    uint64_t byte = bytes >> 8 * (selector & 7) & 0xFF;
    result |= (selector & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

uint64_t wf_compute_rare(wf_opcode code, unsigned bits, unsigned from, uint64_t a, uint64_t b, uint64_t c) {
  switch (code) {
  case WF_OP_UMULHI: return (uint64_t)((unsigned __int128)a * b >> from);
  case WF_OP_SMULHI: return (uint64_t)((__int128)wf_signed(a, from) * wf_signed(b, from) >> from);
  case WF_OP_POPCOUNT: return (uint64_t)__builtin_popcountll(a);
  case WF_OP_CLZ: return a ? (uint64_t)__builtin_clzll(a) - (64 - from) : from;
  case WF_OP_CTZ: return a ? (uint64_t)__builtin_ctzll(a) : from;
  case WF_OP_REVERSE: return reverse(a, from);
  case WF_OP_PERMUTE: return permute(b << 32 | a, c);
  case WF_OP_FROM_INT: return wf_real_bits((double)wf_signed(a, from), bits);
  // Symmetric, so that a butterfly reduction by an unknown operator leaves all lanes equal.
  case WF_OP_OPAQUE: return wf_mix(wf_mix(a + 1) + wf_mix(b + 1) + wf_mix(c + 1));
  default: return compute_real(code, bits, real_of(a, from), real_of(b, from));
  }
}
