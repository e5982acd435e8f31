// Integer arithmetic and comparison. Operands are widened to 64 bits, and the destination truncates.
#include "ops/ops.h"

__extension__ typedef __int128 wide;

static bool is_signed(const ex_thread *t) { return t->now->form->type.kind == 's'; }

static wide widen(uint64_t extended, ex_type type) {
  return type.kind == 's' ? (wide)(int64_t)extended : (wide)extended;
}
static wide exact(ex_thread *t, uint32_t position) {
  return widen(ex_typed(t, position), t->now->form->type);
}

static uint64_t saturate(wide value, ex_type type) {
  const wide high = ((wide)1 << (type.bits - (type.kind == 's'))) - 1, low = type.kind == 's' ? -high - 1 : 0;
  if (value < low) return (uint64_t)low;
  return (uint64_t)(value > high ? high : value);
}

// a + sign * (b + carry), where the carry flag is also the borrow.
static void accumulate(ex_thread *t, uint64_t a, uint64_t b, int sign, bool carry) {
  const ex_type type = t->now->form->type;
  if (ex_has(t, EX_CC)) {
    const wide sum = (wide)ex_truncate(a, type.bits) + (sign * ((wide)ex_truncate(b, type.bits) + carry));
    t->carry = sum >> type.bits != 0;
  }
  if (ex_has(t, EX_SAT))
    ex_set(t, saturate(widen(a, type) + (sign * widen(b, type)), type));
  else
    ex_set(t, a + ((uint64_t)sign * (b + carry)));
}

static uint64_t product(ex_thread *t) {
  if (!ex_has(t, EX_HI)) return ex_typed(t, 1) * ex_typed(t, 2);
  __extension__ const unsigned __int128 a = (unsigned __int128)exact(t, 1),
                                        b = (unsigned __int128)exact(t, 2);
  return (uint64_t)(a * b >> t->now->form->type.bits);
}

static void run_add(ex_thread *t) { accumulate(t, ex_typed(t, 1), ex_typed(t, 2), 1, false); }
static void run_addc(ex_thread *t) { accumulate(t, ex_typed(t, 1), ex_typed(t, 2), 1, t->carry); }
static void run_sub(ex_thread *t) { accumulate(t, ex_typed(t, 1), ex_typed(t, 2), -1, false); }
static void run_subc(ex_thread *t) { accumulate(t, ex_typed(t, 1), ex_typed(t, 2), -1, t->carry); }
static void run_mul(ex_thread *t) { ex_set(t, product(t)); }
static void run_mad(ex_thread *t) { accumulate(t, product(t), ex_raw(t, 3), 1, false); }
static void run_madc(ex_thread *t) { accumulate(t, product(t), ex_raw(t, 3), 1, t->carry); }
static void run_div(ex_thread *t) {
  ex_set(t, exact(t, 2) ? (uint64_t)(exact(t, 1) / exact(t, 2)) : UINT64_MAX);
}
static void run_rem(ex_thread *t) {
  ex_set(t, exact(t, 2) ? (uint64_t)(exact(t, 1) % exact(t, 2)) : UINT64_MAX);
}
static void run_neg(ex_thread *t) { ex_set(t, -ex_typed(t, 1)); }
static void run_abs(ex_thread *t) { ex_set(t, exact(t, 1) < 0 ? -ex_typed(t, 1) : ex_typed(t, 1)); }
static void run_min(ex_thread *t) { ex_set(t, ex_typed(t, exact(t, 1) < exact(t, 2) ? 1 : 2)); }
static void run_max(ex_thread *t) { ex_set(t, ex_typed(t, exact(t, 1) > exact(t, 2) ? 1 : 2)); }

static void run_mul24(ex_thread *t) {
  const ex_type narrow = {is_signed(t) ? 's' : 'u', 24};
  ex_set(t, ex_extend(ex_raw(t, 1), narrow) * ex_extend(ex_raw(t, 2), narrow) >> (ex_has(t, EX_HI) ? 16 : 0));
}

static void run_sad(ex_thread *t) {
  const wide difference = exact(t, 1) - exact(t, 2);
  ex_set(t, ex_raw(t, 3) + (uint64_t)(difference < 0 ? -difference : difference));
}

static void run_cvt(ex_thread *t) {
  const ex_form *form = t->now->form;
  const uint64_t value = ex_extend(ex_raw(t, 1), form->source_type);
  ex_set(t, form->has[EX_SAT] ? saturate(widen(value, form->source_type), form->type)
                              : ex_extend(value, form->type));
}

unsigned ex_compare_integers(uint64_t a, uint64_t b, ex_type type) {
  if (a == b) return EX_EQUAL;
  return widen(a, type) < widen(b, type) ? EX_LESS : EX_GREATER;
}

static bool with_third_operand(ex_thread *t, bool holds) {
  if (t->now->operands.size < 4) return holds;
  return ex_combine(t->now->form, holds, ex_raw(t, 3) & 1);
}

void ex_set_predicates(ex_thread *thread, unsigned outcome) {
  const bool holds = thread->now->form->comparison & outcome;
  ex_set_pair(thread, with_third_operand(thread, holds), with_third_operand(thread, !holds));
}

static void run_setp(ex_thread *t) {
  ex_set_predicates(t, ex_compare_integers(ex_typed(t, 1), ex_typed(t, 2), t->now->form->type));
}

uint64_t ex_combine(const ex_form *form, uint64_t old, uint64_t operand) {
  const bool *has = form->has;
  if (has[EX_ADD]) return form->type.kind == 'f' ? ex_add_floats(old, operand, form->type) : old + operand;
  if (has[EX_AND]) return old & operand;
  if (has[EX_OR]) return old | operand;
  if (has[EX_XOR]) return old ^ operand;
  if (has[EX_INC]) return old >= operand ? 0 : old + 1;
  if (has[EX_DEC]) return old == 0 || old > operand ? operand : old - 1;
  const unsigned order = ex_compare_integers(old, operand, form->type);
  return (has[EX_MIN] && order == EX_LESS) || (has[EX_MAX] && order == EX_GREATER) ? old : operand;
}

const ex_opcode EX_INTEGER_OPS[] = {
    {"add", run_add, NULL},   {"addc", run_addc, NULL},   {"sub", run_sub, NULL},
    {"subc", run_subc, NULL}, {"mul", run_mul, NULL},     {"mad", run_mad, NULL},
    {"madc", run_madc, NULL}, {"mul24", run_mul24, NULL}, {"div", run_div, NULL},
    {"rem", run_rem, NULL},   {"neg", run_neg, NULL},     {"abs", run_abs, NULL},
    {"min", run_min, NULL},   {"max", run_max, NULL},     {"sad", run_sad, NULL},
    {"cvt", run_cvt, NULL},   {"setp", run_setp, NULL},   {0},
};
