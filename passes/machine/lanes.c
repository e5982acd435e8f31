// Arithmetic on the values of many threads. Each operation gets loops of its own, which the compiler
// vectorises.
#include "machine/machine.h"

#include "ir/compute.h"
#include "support/vectorise.h"

#define INLINED static inline __attribute__((always_inline))

// An operand's value for a thread is at[thread & mask].
typedef struct operand {
  const uint64_t *at;
  uint32_t mask;
} operand;

typedef struct task {
  operand a, b, c;
  unsigned bits, from;
  wf_threads threads;
} task;

// Ways to the same result as wf_compute's, for the operands that are usual.
typedef enum method { GENERAL, NARROW, SINGLE, BY_POWER_OF_TWO } method;

static operand operand_of(const wf_machine *m, const wf_op *op) {
  static const uint64_t ZERO = 0;
  if (!op) return (operand){&ZERO, 0};
  const wf_register *reg = &m->registers[op->id];
  return reg->varies ? (operand){reg->lanes, UINT32_MAX} : (operand){&reg->scalar, 0};
}

INLINED float single_of(uint64_t value) {
  const uint32_t word = (uint32_t)value;
  float single = 0;
  memcpy(&single, &word, sizeof single);
  return single;
}

// A NaN becomes zero, as in wf_real_bits.
INLINED uint64_t bits_of(float single) {
  uint32_t word = 0;
  memcpy(&word, &single, sizeof word);
  return (int32_t)(word & INT32_MAX) > 0x7F800000 ? 0 : word;
}

INLINED uint64_t compute_single(wf_opcode code, float x, float y) {
  switch (code) {
  case WF_OP_FADD: return bits_of(x + y);
  case WF_OP_FSUB: return bits_of(x - y);
  case WF_OP_FMUL: return bits_of(x * y);
  case WF_OP_FEQ: return x == y;
  case WF_OP_FLT: return x < y;
  default: return x <= y;
  }
}

INLINED uint64_t divide(wf_opcode code, unsigned from, uint64_t a, uint64_t power) {
  const int shift = __builtin_ctzll(power);
  if (code == WF_OP_UDIV) return a >> shift;
  if (code == WF_OP_UREM) return a & (power - 1);
  const uint64_t sign = -(a >> (from - 1) & 1), magnitude = ((uint64_t)wf_signed(a, from) ^ sign) - sign;
  return ((code == WF_OP_SDIV ? magnitude >> shift : magnitude & (power - 1)) ^ sign) - sign;
}

INLINED uint64_t compute(wf_opcode code, method how, const task *t, uint64_t a, uint64_t b, uint64_t c) {
  switch (how) {
  case NARROW: return (uint64_t)(uint32_t)a * (uint32_t)b;
  case SINGLE: return compute_single(code, single_of(a), single_of(b));
  case BY_POWER_OF_TWO: return divide(code, t->from, a, b);
  default: return wf_compute_wide(code, t->bits, t->from, a, b, c);
  }
}

INLINED void run(wf_opcode code, method how, const task t, uint64_t *restrict out) {
  const uint64_t mask = wf_low_mask(t.bits), x = *t.a.at, y = *t.b.at, z = *t.c.at;
  const uint64_t *a = t.a.at, *b = t.b.at, *c = t.c.at;
  const size_t first = t.threads.at[0], end = first + t.threads.count;
  if (t.c.mask || !wf_are_consecutive(t.threads))
    WF_EACH_THREAD (i, t.threads)
      out[i] = compute(code, how, &t, a[i & t.a.mask], b[i & t.b.mask], c[i & t.c.mask]) & mask;
  else if (!t.b.mask)
    for (size_t i = first; i < end; ++i) out[i] = compute(code, how, &t, a[i], y, z) & mask;
  else if (!t.a.mask)
    for (size_t i = first; i < end; ++i) out[i] = compute(code, how, &t, x, b[i], z) & mask;
  else
    for (size_t i = first; i < end; ++i) out[i] = compute(code, how, &t, a[i], b[i], z) & mask;
}

// Its sign bit is clear, so it means the same to a signed division.
static bool is_power_of_two(operand divisor, unsigned bits) {
  const uint64_t value = *divisor.at;
  return !divisor.mask && value && !(value & (value - 1)) && value <= wf_low_mask(bits) / 2;
}

#define CASE_IF(name, method, condition)                                                                     \
  case WF_OP_##name:                                                                                         \
    if (!(condition)) break;                                                                                 \
    run(WF_OP_##name, method, t, out);                                                                       \
    return;
#define CASE(name) CASE_IF(name, GENERAL, true)

WF_VECTORISED static void run_any(wf_opcode code, const task t, uint64_t *restrict out) {
  const bool is_single = t.from == 32 && (t.bits == 32 || t.bits == 1), shifts = is_power_of_two(t.b, t.from);
  switch (code) {
    CASE_IF(MUL, NARROW, t.bits <= 32)
    CASE_IF(UDIV, BY_POWER_OF_TWO, shifts)
    CASE_IF(UREM, BY_POWER_OF_TWO, shifts)
    CASE_IF(SDIV, BY_POWER_OF_TWO, shifts)
    CASE_IF(SREM, BY_POWER_OF_TWO, shifts)
    CASE_IF(FADD, SINGLE, is_single)
    CASE_IF(FSUB, SINGLE, is_single)
    CASE_IF(FMUL, SINGLE, is_single)
    CASE_IF(FEQ, SINGLE, is_single)
    CASE_IF(FLT, SINGLE, is_single)
    CASE_IF(FLE, SINGLE, is_single)
  default: break;
  }
  switch (code) {
    WF_ARITHMETIC(CASE)
  default: break;
  }
}

void wf_compute_lanes(const wf_machine *m, const wf_op *op, wf_threads threads, uint64_t *out) {
  run_any(op->code,
          (task){operand_of(m, op->args[0]), operand_of(m, op->args[1]), operand_of(m, op->args[2]), op->bits,
                 op->variant, threads},
          out);
}
