// A sum is a chain ((t1 + t2) + ...) + number. Its terms are `atom` or `atom * number`, in order of the
// atoms.
#include "analysis/formula.h"

#include "analysis/affine/interval.h"

// Past these, a formula is unknown.
enum { MAX_TERMS = 24, MAX_DEPTH = 256, MAX_FORMULAS = 1 << 18 };

typedef struct term {
  const wf_formula *atom;
  int64_t factor;
} term;

typedef struct terms {
  term at[MAX_TERMS];
  uint32_t count;
  int64_t number;
  bool overflowed;
} terms;

static const wf_formula UNKNOWN;

static wf_interval range_of(const wf_formula *formula) { return (wf_interval){formula->low, formula->high}; }

static wf_interval width_bounds(uint32_t operation, int64_t bits) {
  if (bits < 1 || bits > 63) return WF_ANY_WORD;
  int64_t high = (int64_t)wf_low_mask((unsigned)bits - (operation == WARPFENCE_NEED_SIGNED));
  return (wf_interval){operation == WARPFENCE_NEED_SIGNED ? -high - 1 : 0, high};
}

static wf_interval bounds_of(uint32_t operation, const wf_formula *a, const wf_formula *b) {
  static const wf_opcode OPCODES[WARPFENCE_NEED_OPERATION_COUNT] = {
      [WARPFENCE_NEED_ADD] = WF_OP_ADD,        [WARPFENCE_NEED_MULTIPLY] = WF_OP_MUL,
      [WARPFENCE_NEED_DIVIDE] = WF_OP_SDIV,    [WARPFENCE_NEED_REMAINDER] = WF_OP_SREM,
      [WARPFENCE_NEED_SHIFT_LEFT] = WF_OP_SHL, [WARPFENCE_NEED_SHIFT_RIGHT] = WF_OP_ASHR,
      [WARPFENCE_NEED_AND] = WF_OP_AND,        [WARPFENCE_NEED_OR] = WF_OP_OR,
      [WARPFENCE_NEED_XOR] = WF_OP_XOR,        [WARPFENCE_NEED_MIN] = WF_OP_SMIN,
      [WARPFENCE_NEED_MAX] = WF_OP_SMAX,       [WARPFENCE_NEED_LESS] = WF_OP_SLT,
      [WARPFENCE_NEED_EQUAL] = WF_OP_EQ,
  };
  if (operation == WARPFENCE_NEED_SIGNED || operation == WARPFENCE_NEED_UNSIGNED)
    return wf_is_number(b) ? width_bounds(operation, b->low) : WF_ANY_WORD;
  return wf_interval_of(OPCODES[operation], range_of(a), range_of(b));
}

static bool same_content(const wf_formula *x, const wf_formula *y) {
  return x->step.operation == y->step.operation && x->step.a == y->step.a && x->step.b == y->step.b &&
         x->step.value == y->step.value && x->a == y->a && x->b == y->b;
}

static const wf_formula *intern(wf_formulas *set, wf_formula wanted) {
  uint64_t operands = wanted.a ? ((uint64_t)wanted.a->id << 32) | wanted.b->id : (uint64_t)wanted.step.value;
  for (uint64_t key = wf_mix2(wanted.step.operation, operands) >> 1;; ++key) {
    const wf_formula *found = (const wf_formula *)(uintptr_t)wf_map_get(&set->by_content, key);
    if (found && same_content(found, &wanted)) return found;
    if (found) continue;
    if (wanted.a && set->by_content.count >= MAX_FORMULAS) return NULL;
    wanted.id = set->by_content.count;
    const wf_formula *made = wf_copy(set->arena, &wanted, sizeof wanted);
    *wf_map_slot(set->arena, &set->by_content, key) = (uintptr_t)made;
    return made;
  }
}

const wf_formula *wf_number(wf_formulas *set, int64_t value) {
  return intern(set,
                (wf_formula){.step = {WARPFENCE_NEED_CONSTANT, .value = value}, .low = value, .high = value});
}

const wf_formula *wf_leaf(wf_formulas *set, warpfence_need_step step, int64_t low, int64_t high) {
  return low == high ? wf_number(set, low)
                     : intern(set, (wf_formula){.step = step, .low = low, .high = high});
}

const wf_formula *wf_symbol(wf_formulas *set, int64_t name, uint32_t marks, int64_t low, int64_t high) {
  if (low == high) return wf_number(set, low);
  return intern(
      set,
      (wf_formula){.step = {WF_FORMULA_SYMBOL, .value = name}, .low = low, .high = high, .marks = marks});
}

static const wf_formula *node(wf_formulas *set, uint32_t operation, const wf_formula *a,
                              const wf_formula *b) {
  if (!a || !b) return NULL;
  wf_interval range = bounds_of(operation, a, b);
  if (range.low == range.high) return wf_number(set, range.low);
  const uint32_t depth = WF_MAX(a->depth, b->depth) + 1;
  if (depth > MAX_DEPTH) return NULL;
  return intern(set, (wf_formula){{.operation = operation},
                                  a,
                                  b,
                                  range.low,
                                  range.high,
                                  .depth = depth,
                                  .marks = a->marks | b->marks});
}

static int64_t wrapping(uint32_t operation, int64_t a, int64_t b) {
  return warpfence_detail_apply(operation, a, b);
}

static void collect(terms *sum, const wf_formula *formula, int64_t factor) {
  if (!formula) {
    sum->overflowed = true;
  } else if (wf_is_number(formula)) {
    sum->number =
        wrapping(WARPFENCE_NEED_ADD, sum->number, wrapping(WARPFENCE_NEED_MULTIPLY, formula->low, factor));
  } else if (formula->step.operation == WARPFENCE_NEED_ADD) {
    collect(sum, formula->a, factor);
    collect(sum, formula->b, factor);
  } else if (formula->step.operation == WARPFENCE_NEED_MULTIPLY && wf_is_number(formula->b)) {
    collect(sum, formula->a, wrapping(WARPFENCE_NEED_MULTIPLY, formula->b->low, factor));
  } else {
    term *at = sum->at, *end = at + sum->count;
    while (at < end && at->atom->id < formula->id) ++at;
    if (at == end || at->atom != formula) {
      sum->overflowed |= sum->count == MAX_TERMS;
      if (sum->overflowed) return;
      memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
      *at = (term){formula, 0};
      ++sum->count;
    }
    at->factor = wrapping(WARPFENCE_NEED_ADD, at->factor, factor);
  }
}

static const wf_formula *build(wf_formulas *set, const terms *sum) {
  if (sum->overflowed) return NULL;
  const wf_formula *chain = NULL;
  for (const term *at = sum->at; at < sum->at + sum->count; ++at) {
    if (!at->factor) continue;
    const wf_formula *next =
        at->factor == 1 ? at->atom : node(set, WARPFENCE_NEED_MULTIPLY, at->atom, wf_number(set, at->factor));
    chain = chain ? node(set, WARPFENCE_NEED_ADD, chain, next) : next;
    if (!chain) return NULL;
  }
  if (!chain) return wf_number(set, sum->number);
  return sum->number ? node(set, WARPFENCE_NEED_ADD, chain, wf_number(set, sum->number)) : chain;
}

static const wf_formula *combine(wf_formulas *set, const wf_formula *a, const wf_formula *b,
                                 int64_t b_factor) {
  terms sum = {0};
  collect(&sum, a, 1);
  collect(&sum, b, b_factor);
  return build(set, &sum);
}

const wf_formula *wf_sum(wf_formulas *set, const wf_formula *a, const wf_formula *b) {
  return combine(set, a, b, 1);
}

const wf_formula *wf_difference(wf_formulas *set, const wf_formula *a, const wf_formula *b) {
  return combine(set, a, b, -1);
}

const wf_formula *wf_plus(wf_formulas *set, const wf_formula *a, int64_t amount) {
  return wf_sum(set, a, wf_number(set, amount));
}

static bool is_condition(const wf_formula *formula) { return formula->low == 0 && formula->high == 1; }

static const wf_formula *commuted(wf_formulas *set, uint32_t operation, const wf_formula *a,
                                  const wf_formula *b) {
  bool swap = wf_is_number(a) || (!wf_is_number(b) && b->id < a->id);
  return node(set, operation, swap ? b : a, swap ? a : b);
}

const wf_formula *wf_product(wf_formulas *set, const wf_formula *a, const wf_formula *b) {
  if (wf_equals(a, 0) || wf_equals(b, 0)) return wf_number(set, 0);
  if (!a || !b) return NULL;
  if (is_condition(a) && !wf_is_number(b)) return node(set, WARPFENCE_NEED_MULTIPLY, a, b);
  terms left = {0}, right = {0}, product = {0};
  collect(&left, a, 1);
  collect(&right, b, 1);
  collect(&product, b, left.number);
  for (const term *x = left.at; x < left.at + left.count; ++x) {
    collect(&product, x->atom, wrapping(WARPFENCE_NEED_MULTIPLY, x->factor, right.number));
    for (const term *y = right.at; y < right.at + right.count; ++y)
      collect(&product, commuted(set, WARPFENCE_NEED_MULTIPLY, x->atom, y->atom),
              wrapping(WARPFENCE_NEED_MULTIPLY, x->factor, y->factor));
  }
  return build(set, &product);
}

const wf_formula *wf_negation(wf_formulas *set, const wf_formula *condition) {
  if (condition && condition->step.operation == WARPFENCE_NEED_EQUAL && wf_equals(condition->b, 0) &&
      is_condition(condition->a))
    return condition->a;
  return wf_apply(set, WARPFENCE_NEED_EQUAL, condition, wf_number(set, 0));
}

// Bounds on a - b, which see terms that cancel.
static wf_interval gap(wf_formulas *set, const wf_formula *a, const wf_formula *b) {
  const int64_t safe = INT64_MAX / 2;
  if (a->low < -safe || b->low < -safe || a->high > safe || b->high > safe) return WF_ANY_WORD;
  const wf_formula *difference = wf_difference(set, a, b);
  wf_interval plain = {a->low - b->high, a->high - b->low};
  return difference ? wf_meet_of(plain, range_of(difference)) : plain;
}

static const wf_formula *less_without_common_terms(wf_formulas *set, const wf_formula *a, const wf_formula *b,
                                                   wf_interval gap) {
  terms left = {0}, right = {0};
  collect(&left, a, 1);
  collect(&right, b, 1);
  bool shares = false;
  for (term *x = left.at; x < left.at + left.count; ++x)
    for (term *y = right.at; y < right.at + right.count; ++y)
      if (x->atom == y->atom && x->factor == y->factor) {
        x->factor = y->factor = 0;
        shares = true;
      }
  if (!shares || gap.low == INT64_MIN) return node(set, WARPFENCE_NEED_LESS, a, b);
  left.number -= right.number;
  right.number = 0;
  const wf_formula *rest = build(set, &left);
  return node(set, WARPFENCE_NEED_LESS, rest, build(set, &right));
}

static const wf_formula *compare(wf_formulas *set, uint32_t operation, const wf_formula *a,
                                 const wf_formula *b) {
  const wf_interval d = gap(set, a, b);
  switch (operation) {
  case WARPFENCE_NEED_LESS:
    if (d.high < 0 || d.low >= 0) return wf_number(set, d.high < 0);
    if (a->step.operation == WARPFENCE_NEED_MIN && (gap(set, a->a, b).high < 0 || gap(set, a->b, b).high < 0))
      return wf_number(set, 1);
    if (a->step.operation == WARPFENCE_NEED_MAX && gap(set, a->a, b).high < 0)
      return wf_apply(set, operation, a->b, b);
    return less_without_common_terms(set, a, b, d);
  case WARPFENCE_NEED_EQUAL:
    if (a == b || d.low > 0 || d.high < 0) return wf_number(set, a == b);
    if (wf_equals(b, 1) && is_condition(a)) return a;
    break;
  default:
    if (d.high <= 0 || d.low >= 0) return (d.high <= 0) == (operation == WARPFENCE_NEED_MIN) ? a : b;
  }
  return commuted(set, operation, a, b);
}

static bool keeps_all_bits(const wf_formula *mask, const wf_formula *value) {
  if (!wf_is_number(mask)) return false;
  wf_interval used = wf_interval_of(WF_OP_OR, range_of(value), range_of(value));
  return mask->low == -1 || (used.low == 0 && (mask->low & used.high) == used.high);
}

static const wf_formula *bitwise(wf_formulas *set, uint32_t operation, const wf_formula *a,
                                 const wf_formula *b) {
  if (wf_is_number(a)) return bitwise(set, operation, b, a);
  if (operation == WARPFENCE_NEED_AND && (a == b || keeps_all_bits(b, a))) return a;
  // Rounding down to a power of two lets multiples of it through.
  const bool rounds = operation == WARPFENCE_NEED_AND && wf_is_number(b) && b->low < 0 &&
                      !(~b->low & (~(uint64_t)b->low + 1));
  const wf_formula *multiple = wf_number(set, rounds ? wf_constant_part(a) & b->low : 0);
  if (multiple->low > 0)
    return wf_sum(set, wf_apply(set, operation, wf_difference(set, a, multiple), b), multiple);
  if (operation == WARPFENCE_NEED_OR && (a == b || keeps_all_bits(b, a))) return b;
  if (operation != WARPFENCE_NEED_AND && wf_equals(b, 0)) return a;
  if (operation == WARPFENCE_NEED_XOR && wf_equals(b, 1) && is_condition(a)) return wf_negation(set, a);
  return commuted(set, operation, a, b);
}

const wf_formula *wf_apply(wf_formulas *set, warpfence_need_operation operation, const wf_formula *a,
                           const wf_formula *b) {
  if (operation == WARPFENCE_NEED_MULTIPLY) return wf_product(set, a, b);
  if (operation == WARPFENCE_NEED_AND && (wf_equals(a, 0) || wf_equals(b, 0))) return wf_number(set, 0);
  if (!a || !b) return NULL;
  if (wf_is_number(a) && wf_is_number(b)) return wf_number(set, wrapping(operation, a->low, b->low));
  switch (operation) {
  case WARPFENCE_NEED_ADD: return wf_sum(set, a, b);
  case WARPFENCE_NEED_SHIFT_LEFT:
    if (wf_is_number(b)) return wf_product(set, a, wf_number(set, wrapping(operation, 1, b->low)));
    break;
  case WARPFENCE_NEED_DIVIDE:
    if (wf_equals(b, 1)) return a;
    break;
  case WARPFENCE_NEED_REMAINDER:
    if (a->low >= 0 && gap(set, a, b).high < 0) return a;
    break;
  case WARPFENCE_NEED_AND:
  case WARPFENCE_NEED_OR:
  case WARPFENCE_NEED_XOR: return bitwise(set, operation, a, b);
  case WARPFENCE_NEED_MIN:
  case WARPFENCE_NEED_MAX:
  case WARPFENCE_NEED_LESS:
  case WARPFENCE_NEED_EQUAL: return compare(set, operation, a, b);
  case WARPFENCE_NEED_SIGNED:
  case WARPFENCE_NEED_UNSIGNED: {
    const wf_interval width = bounds_of(operation, a, b);
    // A number that is added matters only in the bits that are kept.
    const int64_t number = wf_constant_part(a), kept = wrapping(WARPFENCE_NEED_SIGNED, number, b->low);
    if (wf_is_number(b) && kept != number && (a->low < width.low || a->high > width.high))
      return wf_apply(set, operation, wf_plus(set, wf_difference(set, a, wf_number(set, number)), kept), b);
    if (wf_is_number(b) && a->low >= width.low && a->high <= width.high) return a;
    break;
  }
  default: break;
  }
  return node(set, operation, a, b);
}

const wf_formula *wf_substitute(wf_substitution *substitution, const wf_formula *formula) {
  if (!formula || !formula->marks) return formula;
  const wf_formula *result = wf_map_find(&substitution->done, formula);
  if (result) return result == &UNKNOWN ? NULL : result;
  if (formula->a) {
    const wf_formula *a = wf_substitute(substitution, formula->a),
                     *b = wf_substitute(substitution, formula->b);
    result = wf_apply(substitution->set, formula->step.operation, a, b);
  } else {
    result = substitution->replace(substitution, formula);
  }
  wf_map_link(substitution->set->arena, &substitution->done, formula, result ? result : &UNKNOWN);
  return result;
}

const wf_formula *wf_exact_quotient(wf_formulas *set, const wf_formula *sum, int64_t divisor) {
  terms parts = {0};
  collect(&parts, sum, 1);
  parts.overflowed |= parts.number % divisor != 0;
  parts.number /= divisor;
  for (term *at = parts.at; at < parts.at + parts.count; ++at) {
    parts.overflowed |= at->factor % divisor != 0;
    at->factor /= divisor;
  }
  return build(set, &parts);
}

int64_t wf_coefficient(const wf_formula *sum, const wf_formula *atom) {
  terms parts = {0};
  collect(&parts, sum, 1);
  for (const term *at = parts.at; at < parts.at + parts.count; ++at)
    if (at->atom == atom) return at->factor;
  return 0;
}

int64_t wf_constant_part(const wf_formula *sum) {
  terms parts = {0};
  collect(&parts, sum, 1);
  return parts.number;
}
