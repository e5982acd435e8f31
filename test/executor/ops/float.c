// f32 and f64. A double holds any one operation on floats closely enough to round it correctly, except fma.
// Approximate instructions give the C library's results, and subnormals are never flushed.
#include "ops/ops.h"

#include <fenv.h>
#include <math.h>

typedef union number {
  uint64_t bits;
  float single;
  double twice;
} number;

static double decode(uint64_t bits, ex_type type) {
  const number value = {bits};
  return type.bits == 32 ? value.single : value.twice;
}

static uint64_t encode(double value, ex_type type) {
  number result = {0};
  if (type.bits == 32)
    result.single = (float)value;
  else
    result.twice = value;
  return result.bits;
}

static double real(ex_thread *t, uint32_t position) {
  return decode(ex_raw(t, position), t->now->form->source_type);
}

static void set_real(ex_thread *t, double value) {
  ex_set(t, encode(ex_has(t, EX_SAT) ? fmin(fmax(value, 0), 1) : value, t->now->form->type));
}

uint64_t ex_add_floats(uint64_t a, uint64_t b, ex_type type) {
  return encode(decode(a, type) + decode(b, type), type);
}

static int rounding_of(const ex_thread *t) {
  if (ex_has(t, EX_RZ) || ex_has(t, EX_RZI)) return FE_TOWARDZERO;
  if (ex_has(t, EX_RM) || ex_has(t, EX_RMI)) return FE_DOWNWARD;
  return ex_has(t, EX_RP) || ex_has(t, EX_RPI) ? FE_UPWARD : FE_TONEAREST;
}

static void rounded(ex_thread *t, void (*compute)(ex_thread *)) {
  const int mode = rounding_of(t);
  if (mode != FE_TONEAREST) fesetround(mode);
  compute(t);
  if (mode != FE_TONEAREST) fesetround(FE_TONEAREST);
}

static double fused(ex_thread *t) {
  const double a = real(t, 1), b = real(t, 2), c = real(t, 3);
  return t->now->form->type.bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

#define ARITHMETIC(name, expression)                                                                         \
  static void compute_##name(ex_thread *t) { set_real(t, expression); }                                      \
  static void run_##name(ex_thread *t) { rounded(t, compute_##name); }

ARITHMETIC(add, real(t, 1) + real(t, 2))
ARITHMETIC(sub, real(t, 1) - real(t, 2))
ARITHMETIC(mul, real(t, 1) * real(t, 2))
ARITHMETIC(div, real(t, 1) / real(t, 2))
ARITHMETIC(fma, fused(t))
ARITHMETIC(neg, -real(t, 1))
ARITHMETIC(abs, fabs(real(t, 1)))
ARITHMETIC(min, fmin(real(t, 1), real(t, 2)))
ARITHMETIC(max, fmax(real(t, 1), real(t, 2)))
ARITHMETIC(copysign, copysign(real(t, 2), real(t, 1)))
ARITHMETIC(rcp, 1 / real(t, 1))
ARITHMETIC(sqrt, sqrt(real(t, 1)))
ARITHMETIC(rsqrt, 1 / sqrt(real(t, 1)))
ARITHMETIC(ex2, exp2(real(t, 1)))
ARITHMETIC(lg2, log2(real(t, 1)))
ARITHMETIC(sin, sin(real(t, 1)))
ARITHMETIC(cos, cos(real(t, 1)))
ARITHMETIC(tanh, tanh(real(t, 1)))

static uint64_t to_integer(double value, ex_type type) {
  const int magnitude_bits = type.bits - (type.kind == 's');
  const uint64_t highest = ex_truncate(UINT64_MAX, (unsigned)magnitude_bits);
  if (isnan(value) || (value < 0 && type.kind != 's')) return 0;
  if (fabs(value) >= ldexp(1, magnitude_bits)) return value < 0 ? ~highest : highest;
  return value < 0 ? -(uint64_t)-value : (uint64_t)value;
}

static void compute_cvt(ex_thread *t) {
  const ex_form *form = t->now->form;
  if (form->source_type.kind != 'f') {
    const uint64_t value = ex_extend(ex_raw(t, 1), form->source_type);
    const long double exact =
        form->source_type.kind == 's' ? (long double)(int64_t)value : (long double)value;
    set_real(t, form->type.bits == 32 ? (float)exact : (double)exact);
    return;
  }
  const bool to_whole = form->has[EX_RNI] || form->has[EX_RZI] || form->has[EX_RMI] || form->has[EX_RPI];
  const double value = to_whole ? nearbyint(real(t, 1)) : real(t, 1);
  if (form->type.kind == 'f')
    set_real(t, value);
  else
    ex_set(t, to_integer(value, form->type));
}

static void run_cvt(ex_thread *t) { rounded(t, compute_cvt); }

static void run_setp(ex_thread *t) {
  const double a = real(t, 1), b = real(t, 2);
  ex_set_predicates(t, (a < b ? EX_LESS : 0) | (a == b ? EX_EQUAL : 0) | (a > b ? EX_GREATER : 0) |
                           (isunordered(a, b) ? EX_UNORDERED : 0));
}

const ex_opcode EX_FLOAT_OPS[] = {
    {"add", run_add, NULL},           {"sub", run_sub, NULL},
    {"mul", run_mul, NULL},           {"div", run_div, NULL},
    {"fma", run_fma, NULL},           {"mad", run_fma, NULL},
    {"neg", run_neg, NULL},           {"abs", run_abs, NULL},
    {"min", run_min, NULL},           {"max", run_max, NULL},
    {"copysign", run_copysign, NULL}, {"rcp", run_rcp, NULL},
    {"sqrt", run_sqrt, NULL},         {"rsqrt", run_rsqrt, NULL},
    {"ex2", run_ex2, NULL},           {"lg2", run_lg2, NULL},
    {"sin", run_sin, NULL},           {"cos", run_cos, NULL},
    {"tanh", run_tanh, NULL},         {"cvt", run_cvt, NULL},
    {"setp", run_setp, NULL},         {0},
};
