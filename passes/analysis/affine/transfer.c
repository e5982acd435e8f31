// Sums and scalings are exact modulo 2^bits. Everything that needs the number itself, such as a comparison or
// an extension, first takes a remainder by 2^bits, which folds away wherever the limits rule out a wrap.
#include "analysis/affine/transfer.h"

#include "analysis/affine/join.h"
#include "ir/compute.h"

#include <assert.h>

#include <llvm-c/Core.h>

enum { WIDEST_MODULUS = 48 }; // in bits

typedef struct transfer {
  wf_domain *domain;
  const wf_context *context;
  const wf_op *op;
  const wf_form *const *in;
} transfer;

wf_interval wf_type_range(unsigned bits, wf_reading reading) {
  bool is_signed = reading == WF_AS_SIGNED;
  if (bits > WIDEST_MODULUS) return (wf_interval){is_signed ? -WF_INFINITY : 0, WF_INFINITY};
  int64_t low = is_signed ? -(1LL << (bits - 1)) : 0;
  return (wf_interval){low, low + (1LL << bits) - 1};
}

const wf_form *wf_any_value(wf_domain *domain, const wf_op *op, wf_reading reading, unsigned level) {
  if (op->bits <= 1) reading = WF_AS_UNSIGNED;
  wf_unknown unknown = {.level = (uint8_t)level, .range = wf_type_range(op->bits, reading), .op = op};
  return wf_marked_exact(domain, wf_fresh_unknown(domain, unknown), reading);
}

static bool fits(wf_interval range, unsigned bits, wf_reading reading) {
  return wf_is_finite(range) && wf_lies_within(range, wf_type_range(bits, reading));
}

bool wf_is_exact(wf_domain *domain, const wf_context *context, const wf_form *form, unsigned bits,
                 wf_reading reading) {
  assert(form);
  if (form->exact & reading || fits(wf_range_of(domain, NULL, form), bits, reading)) return true;
  wf_interval range = wf_range_of(domain, context, form);
  bool is_natural = form->exact & WF_AS_SIGNED && range.low >= 0;
  return is_natural || fits(range, bits, reading);
}

// Rounds down.
static const wf_form *quotient_of(const transfer *self, const wf_form *form, int64_t divisor) {
  if (!form) return NULL;
  wf_domain *domain = self->domain;
  wf_vector whole = wf_divide_vector(domain, form->base, divisor);
  wf_terms rest = wf_sum_modulo(&form->sum, divisor), multiples = form->sum;
  wf_add_sums(&multiples, -1, &rest);
  WF_EACH (summand, multiples) summand->scale /= divisor;
  const wf_form *known = wf_make_form(domain, whole, &multiples);
  if (!rest.count) return known;

  wf_vector base = wf_add_vectors(domain, form->base, -divisor, whole);
  // With the common factor out, (128 u + t) / 4096 is seen to be the same in each 128 threads.
  const int64_t factor = (int64_t)wf_gcd((uint64_t)wf_sum_divisor(&rest), (uint64_t)divisor);
  WF_EACH (summand, rest) summand->scale /= factor;
  divisor /= factor;
  const wf_form *left = wf_make_form(domain, wf_divide_vector(domain, base, factor), &rest);
  if (!left) return NULL;
  if (wf_lies_within(wf_range_of(domain, self->context, left), (wf_interval){0, divisor - 1})) return known;
  const wf_interval range = wf_divide_interval(wf_range_of(domain, NULL, left), divisor);
  wf_unknown quotient = {.kind = WF_UNKNOWN_QUOTIENT, .range = range, .number = divisor, .operands = {left}};
  return wf_add_forms(domain, known, 1, wf_derived_unknown(domain, quotient));
}

static const wf_form *remainder_of(const transfer *self, const wf_form *form, int64_t divisor) {
  return wf_add_forms(self->domain, form, -divisor, quotient_of(self, form, divisor));
}

const wf_form *wf_read_form(wf_domain *domain, const wf_context *context, const wf_form *form, unsigned bits,
                            wf_reading reading) {
  if (wf_is_exact(domain, context, form, bits, reading)) return form;
  if (bits > WIDEST_MODULUS) return NULL;
  int64_t low = wf_type_range(bits, reading).low;
  const wf_form *raised = wf_shift_form(domain, form, -low);
  return wf_shift_form(
      domain, remainder_of(&(transfer){.domain = domain, .context = context}, raised, 1LL << bits), low);
}

static const wf_form *operand(const transfer *self, unsigned index, wf_reading reading) {
  return wf_read_form(self->domain, self->context, self->in[index], self->op->args[index]->bits, reading);
}

static wf_interval range_of(const transfer *self, const wf_form *form) {
  return form ? wf_range_of(self->domain, self->context, form) : (wf_interval){-WF_INFINITY, WF_INFINITY};
}

// The operand's one value, or zero unless that is positive.
static int64_t positive_scalar(const transfer *self, unsigned index) {
  const wf_form *form = wf_is_scalar(self->in[index]) ? operand(self, index, WF_AS_SIGNED) : NULL;
  return form ? WF_MAX(form->base.constant, 0) : 0;
}

static const wf_form *computed(const transfer *self, wf_interval range) {
  wf_unknown unknown = {.kind = WF_UNKNOWN_COMPUTED, .range = range, .op = self->op};
  for (unsigned i = 0; i < 3; ++i) unknown.operands[i] = self->in[i];
  return wf_derived_unknown(self->domain, unknown);
}

static const wf_form *compute_lanes(const transfer *self) {
  const wf_op *op = self->op;
  wf_vector in[3] = {0};
  uint64_t masks[3] = {0}, key = wf_mix((uint64_t)op->code << 32 | (uint64_t)op->variant << 8 | op->bits);
  for (unsigned i = 0; i < 3 && self->in[i]; ++i) {
    in[i] = self->in[i]->base;
    masks[i] = wf_low_mask(op->args[i]->bits);
    key = wf_mix2(key, wf_vector_key(in[i]));
  }
  const wf_form *known = (const wf_form *)(uintptr_t)wf_map_get(&self->domain->results, key >> 1);
  if (known) return known;

  int64_t values[WF_MAX_BLOCK_THREADS];
  values[0] = 0;
  bool varies = in[0].lanes || in[1].lanes || in[2].lanes;
  for (uint32_t t = 0; t < (varies ? self->domain->threads : 1); ++t) {
    uint64_t value =
        wf_compute(op->code, op->bits, op->variant, (uint64_t)wf_lane(in[0], t) & masks[0],
                   (uint64_t)wf_lane(in[1], t) & masks[1], (uint64_t)wf_lane(in[2], t) & masks[2]);
    values[t] = op->bits == 1 ? (int64_t)value : wf_signed(value, op->bits);
    if (values[t] < -WF_LARGEST || values[t] > WF_LARGEST) return NULL;
  }
  known = wf_make_form(self->domain,
                       varies ? wf_vector_of(self->domain, values) : (wf_vector){NULL, values[0]}, NULL);
  *wf_map_slot(self->domain->arena, &self->domain->results, key >> 1) = (uintptr_t)known;
  return known;
}

// What divides every value of the form.
static int64_t divisor_of(const wf_form *form) {
  uint64_t divisor = wf_gcd((uint64_t)wf_sum_divisor(&form->sum), (uint64_t)llabs(form->base.constant));
  return (int64_t)wf_gcd(divisor, form->base.lanes ? form->base.lanes->divisor : 0);
}

static const wf_form *product_of(wf_domain *domain, const wf_form *a, const wf_form *b, bool of_truths) {
  if (wf_form_key(a) > wf_form_key(b)) return product_of(domain, b, a, of_truths);
  wf_interval range = wf_multiply_intervals(wf_range_of(domain, NULL, a), wf_range_of(domain, NULL, b));
  return wf_derived_unknown(domain, (wf_unknown){.kind = WF_UNKNOWN_PRODUCT,
                                                 .range = of_truths ? (wf_interval){0, 1} : range,
                                                 .number = of_truths,
                                                 .operands = {a, b}});
}

const wf_form *wf_multiply_forms(wf_domain *domain, const wf_form *a, const wf_form *b) {
  if (!a || !b) return NULL;
  if (wf_is_scalar(a)) return wf_scale_form(domain, b, a->base.constant);
  if (wf_is_scalar(b)) return wf_scale_form(domain, a, b->base.constant);
  const transfer plain = {.domain = domain};
  int64_t left = divisor_of(a), right = divisor_of(b);
  const wf_form *product =
      product_of(domain, quotient_of(&plain, a, left), quotient_of(&plain, b, right), false);
  return wf_scale_form(domain, wf_scale_form(domain, product, left), right);
}

// The source promises that signed arithmetic does not overflow.
static const wf_form *with_promise(const transfer *self, const wf_form *result) {
  LLVMValueRef source = self->op->instruction;
  if (!result || !source || wf_is_concrete(result)) return result;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(source);
  if ((opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul) || !LLVMGetNSW(source)) return result;
  for (unsigned i = 0; i < 2; ++i)
    if (!wf_is_exact(self->domain, self->context, self->in[i], self->op->bits, WF_AS_SIGNED)) return result;
  return wf_marked_exact(self->domain, result, WF_AS_SIGNED);
}

static const wf_form *divide(const transfer *self, wf_reading reading, bool gives_remainder) {
  const wf_form *dividend = operand(self, 0, reading);
  wf_interval range = range_of(self, dividend), by = range_of(self, operand(self, 1, reading));
  int64_t divisor = positive_scalar(self, 1);
  if (divisor && range.low >= 0)
    return (gives_remainder ? remainder_of : quotient_of)(self, dividend, divisor);
  if (!dividend || !wf_is_finite(range) || !wf_is_finite(by)) return NULL;
  // A division by zero gives anything.
  if (by.low <= 0)
    return gives_remainder && range.low >= 0 ? computed(self, (wf_interval){0, range.high}) : NULL;
  return computed(self, wf_interval_of(self->op->code, range, by));
}

static const wf_form *shift(const transfer *self) {
  const wf_form *count = operand(self, 1, WF_AS_UNSIGNED);
  bool is_known =
      count && wf_is_scalar(count) && count->base.constant < WF_MIN(self->op->bits, WIDEST_MODULUS);
  int64_t factor = is_known ? 1LL << count->base.constant : 0;
  if (self->op->code == WF_OP_SHL) return is_known ? wf_scale_form(self->domain, self->in[0], factor) : NULL;
  const wf_form *value = operand(self, 0, self->op->code == WF_OP_ASHR ? WF_AS_SIGNED : WF_AS_UNSIGNED);
  if (is_known) return quotient_of(self, value, factor);
  wf_interval range = range_of(self, value);
  return wf_is_finite(range) ? computed(self, wf_hull_of(range, (wf_interval){0})) : NULL;
}

static const wf_form *negation_of(const transfer *self, const wf_form *truth) {
  return wf_shift_form(self->domain, wf_scale_form(self->domain, truth, -1), 1);
}

static const wf_form *logic(const transfer *self) {
  const wf_form *a = operand(self, 0, WF_AS_UNSIGNED), *b = operand(self, 1, WF_AS_UNSIGNED);
  if (!a || !b) return NULL;
  if (self->op->code == WF_OP_XOR)
    return wf_is_scalar(b) ? (b->base.constant ? negation_of(self, a) : a) : NULL;
  bool is_or = self->op->code == WF_OP_OR;
  if (is_or) a = negation_of(self, a), b = negation_of(self, b);
  const wf_form *both = wf_is_scalar(a) || wf_is_scalar(b) ? wf_multiply_forms(self->domain, a, b)
                                                           : product_of(self->domain, a, b, true);
  return is_or ? negation_of(self, both) : both;
}

// A run of ones picks a difference of two remainders.
static const wf_form *masked(const transfer *self, const wf_form *value, int64_t mask) {
  int64_t lowest = mask & -mask, end = mask + lowest;
  if (!mask) return wf_constant_form(self->domain, 0);
  if (end < 0 || end & (end - 1) || WF_MAX(end, lowest) > 1LL << WIDEST_MODULUS) return NULL;
  const wf_form *kept = end ? remainder_of(self, value, end) : value;
  return lowest == 1 ? kept : wf_add_forms(self->domain, kept, -1, remainder_of(self, value, lowest));
}

// The least power of two above every value of a form that is never negative, or zero.
static int64_t ceiling_of(const transfer *self, const wf_form *form) {
  wf_interval range = range_of(self, form);
  if (range.low < 0 || range.high >> WIDEST_MODULUS) return 0;
  return range.high ? 2LL << (63 - __builtin_clzll((uint64_t)range.high)) : 1;
}

// Only the bits below the narrower operand's ceiling mix.
static const wf_form *bitwise(const transfer *self) {
  wf_domain *domain = self->domain;
  bool is_and = self->op->code == WF_OP_AND;
  for (unsigned i = 0; is_and && i < 2; ++i) {
    const wf_form *mask = wf_is_scalar(self->in[i]) ? operand(self, i, WF_AS_SIGNED) : NULL;
    const wf_form *result = mask ? masked(self, self->in[!i], mask->base.constant) : NULL;
    if (result) return result;
  }
  int64_t ceilings[2] = {ceiling_of(self, self->in[0]), ceiling_of(self, self->in[1])};
  unsigned narrow = !ceilings[0] || (ceilings[1] && ceilings[1] < ceilings[0]);
  int64_t ceiling = ceilings[narrow];
  if (!ceiling || ceiling > 1LL << WF_MIN(self->op->bits, WIDEST_MODULUS)) return NULL;

  const wf_form *wide = self->in[!narrow], *low = remainder_of(self, wide, ceiling);
  if (!low) return NULL;
  transfer mixing = *self;
  mixing.in = (const wf_form *[]){low, self->in[narrow], NULL};
  const wf_form *mixed = NULL;
  if (wf_is_scalar(low) && !low->base.constant)
    mixed = is_and ? low : self->in[narrow];
  else if (wf_is_concrete(low) && wf_is_concrete(self->in[narrow]))
    mixed = compute_lanes(&mixing);
  else
    mixed = computed(&mixing, (wf_interval){0, ceiling - 1});
  return is_and ? mixed : wf_add_forms(domain, wf_add_forms(domain, wide, -1, low), 1, mixed);
}

// A test that the limits decide for every thread is concrete.
static const wf_form *test(const transfer *self, wf_unknown_kind kind, const wf_form *form) {
  if (!form) return NULL;
  wf_domain *domain = self->domain;
  wf_limits limits;
  wf_find_limits(domain, self->context->constraints, form->base, &form->sum, &limits);
  int64_t divisor = wf_sum_divisor(&form->sum), outcomes[WF_MAX_BLOCK_THREADS] = {0};
  bool seen[2] = {false, false};
  WF_EACH_MEMBER (t, &self->context->threads) {
    wf_interval range = wf_limits_at(&limits, t);
    bool may_hold = range.high >= 0, may_fail = range.low < 0;
    if (kind == WF_UNKNOWN_IS_ZERO) {
      may_hold &= range.low <= 0 && (!divisor || wf_lane(form->base, t) % divisor == 0);
      may_fail |= range.high > 0 || !may_hold;
    }
    if (may_hold && may_fail)
      return wf_derived_unknown(domain, (wf_unknown){.kind = kind, .range = {0, 1}, .operands = {form}});
    seen[outcomes[t] = may_hold] = true;
    if (!limits.varies) break;
  }
  return wf_make_form(domain,
                      seen[0] && seen[1] ? wf_vector_of(domain, outcomes) : (wf_vector){NULL, seen[1]}, NULL);
}

static wf_reading reading_for_equality(const transfer *self) {
  assert(self->in[1]);
  bool is_unsigned = (self->in[0]->exact | self->in[1]->exact) & WF_AS_UNSIGNED || self->op->variant == 1;
  return is_unsigned ? WF_AS_UNSIGNED : WF_AS_SIGNED;
}

// The second operand less the first.
static const wf_form *difference(const transfer *self, wf_reading reading) {
  return wf_add_forms(self->domain, operand(self, 1, reading), -1, operand(self, 0, reading));
}

static const wf_form *compare(const transfer *self) {
  wf_opcode code = self->op->code;
  if (code == WF_OP_EQ || code == WF_OP_NE) {
    const wf_form *equal = test(self, WF_UNKNOWN_IS_ZERO, difference(self, reading_for_equality(self)));
    return code == WF_OP_EQ ? equal : negation_of(self, equal);
  }
  const wf_form *gap = difference(self, code >= WF_OP_SLT ? WF_AS_SIGNED : WF_AS_UNSIGNED);
  bool is_strict = code == WF_OP_ULT || code == WF_OP_SLT;
  return test(self, WF_UNKNOWN_AT_LEAST_ZERO, wf_shift_form(self->domain, gap, -(int64_t)is_strict));
}

static const wf_form *choose(const transfer *self, const wf_form *truth, const wf_form *yes,
                             const wf_form *no) {
  if (!truth || !yes || !no) return NULL;
  wf_context contexts[2] = {*self->context, *self->context};
  for (unsigned i = 0; i < 2; ++i) wf_assume_zero(self->domain, &contexts[i], truth, i);
  return wf_join_forms(self->domain, yes, &contexts[0], no, &contexts[1], wf_form_level(truth));
}

static const wf_form *extreme(const transfer *self, wf_reading reading, bool least) {
  const wf_form *rises = test(self, WF_UNKNOWN_AT_LEAST_ZERO, difference(self, reading));
  const wf_form *chosen = choose(self, rises, operand(self, !least, reading), operand(self, least, reading));
  return wf_marked_exact(self->domain, chosen, reading);
}

static const wf_form *resize(const transfer *self, wf_reading reading) {
  if (self->op->bits == self->op->variant) return self->in[0];
  if (self->op->bits < self->op->variant) return wf_marked_exact(self->domain, self->in[0], 0);
  return wf_marked_exact(self->domain, operand(self, 0, reading), reading | WF_AS_SIGNED);
}

static const wf_form *symbolic(const transfer *self) {
  const wf_form *a = self->in[0], *b = self->in[1];
  wf_opcode code = self->op->code;
  if (wf_is_comparison(code)) return compare(self);
  switch (code) {
  case WF_OP_ADD: return with_promise(self, wf_add_forms(self->domain, a, 1, b));
  case WF_OP_SUB: return with_promise(self, wf_add_forms(self->domain, a, -1, b));
  case WF_OP_MUL: return with_promise(self, wf_multiply_forms(self->domain, a, b));
  case WF_OP_UDIV:
  case WF_OP_UREM: return divide(self, WF_AS_UNSIGNED, code == WF_OP_UREM);
  case WF_OP_SDIV:
  case WF_OP_SREM: return divide(self, WF_AS_SIGNED, code == WF_OP_SREM);
  case WF_OP_SHL:
  case WF_OP_LSHR:
  case WF_OP_ASHR: return shift(self);
  case WF_OP_AND:
  case WF_OP_OR:
  case WF_OP_XOR: return self->op->bits == 1 ? logic(self) : bitwise(self);
  case WF_OP_UMIN:
  case WF_OP_UMAX: return extreme(self, WF_AS_UNSIGNED, code == WF_OP_UMIN);
  case WF_OP_SMIN:
  case WF_OP_SMAX: return extreme(self, WF_AS_SIGNED, code == WF_OP_SMIN);
  case WF_OP_POPCOUNT: {
    int64_t ceiling = ceiling_of(self, a);
    return computed(self, (wf_interval){0, ceiling ? __builtin_ctzll((uint64_t)ceiling) : self->op->variant});
  }
  case WF_OP_CLZ:
  case WF_OP_CTZ: return computed(self, (wf_interval){0, self->op->variant});
  case WF_OP_SELECT: return choose(self, operand(self, 0, WF_AS_UNSIGNED), b, self->in[2]);
  case WF_OP_ZEXT: return resize(self, WF_AS_UNSIGNED);
  case WF_OP_SEXT: return resize(self, WF_AS_SIGNED);
  default: return NULL;
  }
}

// Whether the operation on concrete operands is cheaper as a form than lane by lane.
static bool keeps_lanes(const transfer *self) {
  switch (self->op->code) {
  case WF_OP_ADD:
  case WF_OP_SUB:
  case WF_OP_ZEXT:
  case WF_OP_SEXT: return true;
  case WF_OP_MUL: assert(self->in[1]); return wf_is_scalar(self->in[0]) || wf_is_scalar(self->in[1]);
  default: return false;
  }
}

const wf_form *wf_transfer(wf_domain *domain, const wf_context *context, const wf_op *op,
                           const wf_form *const operands[3], wf_reading reading) {
  const transfer self = {domain, context, op, operands};
  assert(operands[0]);
  // The model's floating-point arithmetic is only an estimate.
  bool is_concrete = op->code < WF_OP_FADD;
  for (unsigned i = 0; i < 3 && operands[i]; ++i) is_concrete &= wf_is_concrete(operands[i]);
  const wf_form *result = !is_concrete || keeps_lanes(&self) ? symbolic(&self) : NULL;
  if (!result && is_concrete) result = compute_lanes(&self);
  if (result) return result;
  if (op->bits == 1) reading = WF_AS_UNSIGNED;
  if (op->code < WF_OP_FADD)
    return wf_marked_exact(domain, computed(&self, wf_type_range(op->bits, reading)), reading);
  unsigned level = WF_LEVEL_BLOCK;
  for (unsigned i = 0; i < 3 && operands[i]; ++i) level = WF_MIN(level, wf_form_level(operands[i]));
  return wf_any_value(domain, op, reading, level);
}
