// Interval arithmetic with a few relations: a part of a sum that a constraint or a remainder names is limited
// as a whole, and the other summands one by one.
#include "analysis/affine/limits.h"

#include "support/math.h"

enum { MAX_CONSTRAINTS = 48, MAX_DEPTH = 3, MAX_DERIVED = 3 };

static void spread(wf_domain *domain, wf_limits *limits) {
  for (uint32_t t = 1; !limits->varies && t < domain->threads; ++t) limits->at[t] = limits->at[0];
  limits->varies = true;
}

static uint32_t count_entries(wf_domain *domain, const wf_limits *limits) {
  uint32_t count = limits->varies ? domain->threads : 1;
  domain->steps += count;
  return count;
}

static void start_limits(wf_limits *limits, wf_interval range) {
  limits->varies = false;
  limits->at[0] = range;
}

static void add_limits(wf_domain *domain, wf_limits *total, int64_t scale, const wf_limits *part) {
  if (part->varies) spread(domain, total);
  for (uint32_t t = count_entries(domain, total); t-- > 0;)
    total->at[t] = wf_add_intervals(total->at[t], scale, wf_limits_at(part, t));
}

#define EACH_CONSTRAINT(constraint, list)                                                                    \
  for (const wf_constraint *constraint = (list);                                                             \
       (constraint) && (constraint)->depth + MAX_CONSTRAINTS > (list)->depth;                                \
       (constraint) = (constraint)->next)

static void tighten(wf_domain *domain, const wf_constraint *constraints, const wf_terms *sum,
                    wf_limits *limits) {
  EACH_CONSTRAINT (constraint, constraints) {
    if (!wf_same_sum(&constraint->sum, sum)) continue;
    if (constraint->limit.lanes) spread(domain, limits);
    for (uint32_t t = count_entries(domain, limits); t-- > 0;)
      if (constraint->is_upper)
        limits->at[t].high = WF_MIN(limits->at[t].high, wf_lane(constraint->limit, t));
      else
        limits->at[t].low = WF_MAX(limits->at[t].low, wf_lane(constraint->limit, t));
  }
}

static int64_t scale_in(const wf_terms *sum, const wf_unknown *unknown) {
  WF_EACH (summand, *sum)
    if (summand->unknown == unknown) return summand->scale;
  return 0;
}

// The factor by which `sum` holds every summand of `part`, or zero.
static int64_t share_of(const wf_terms *sum, const wf_terms *part) {
  int64_t factor = scale_in(sum, part->at[0].unknown) / part->at[0].scale;
  WF_EACH (summand, *part)
    if ((__int128)factor * summand->scale != scale_in(sum, summand->unknown)) return 0;
  return factor;
}

typedef struct query {
  wf_domain *domain;
  const wf_constraint *constraints;
  unsigned depth;
} query;

static void find_limits(query q, wf_vector base, wf_terms sum, wf_limits *total);

static void limit_unknown(query q, const wf_unknown *unknown, wf_limits *limits) {
  start_limits(limits, unknown->range);
  if (unknown->kind == WF_UNKNOWN_QUOTIENT && q.constraints && ++q.depth < MAX_DEPTH) {
    find_limits(q, unknown->operands[0]->base, unknown->operands[0]->sum, limits);
    for (uint32_t t = count_entries(q.domain, limits); t-- > 0;)
      limits->at[t] = wf_divide_interval(limits->at[t], unknown->number);
  }
  tighten(q.domain, q.constraints, &(wf_terms){1, {{unknown, 1}}}, limits);
}

static void add_singly(query q, const wf_terms *sum, wf_limits *total) {
  wf_limits part;
  WF_EACH (summand, *sum) {
    limit_unknown(q, summand->unknown, &part);
    add_limits(q.domain, total, summand->scale, &part);
  }
}

// Two such numbers add up without reaching WF_LARGEST.
static bool is_moderate(int64_t value) { return value > -WF_LARGEST / 4 && value < WF_LARGEST / 4; }

// The usual case: all threads have one interval so far, and each limit is moderate or absent.
static bool add_lanes_to_one(wf_domain *domain, wf_limits *total, wf_vector vector) {
  const wf_interval all = total->at[0];
  const bool has_low = all.low != -WF_INFINITY, has_high = all.high != WF_INFINITY;
  if (total->varies || !vector.lanes || (has_low && !is_moderate(all.low)) ||
      (has_high && !is_moderate(all.high)) || !is_moderate(wf_least_lane(vector)) ||
      !is_moderate(wf_greatest_lane(vector)))
    return false;
  total->varies = true;
  const int64_t *lanes = vector.lanes->at, low_mask = -(int64_t)has_low, high_mask = -(int64_t)has_high;
  const int64_t low = all.low + (vector.constant & low_mask), high = all.high + (vector.constant & high_mask);
  for (size_t t = 0, count = count_entries(domain, total); t < count; ++t)
    total->at[t] = (wf_interval){low + (lanes[t] & low_mask), high + (lanes[t] & high_mask)};
  return true;
}

static void add_vector(wf_domain *domain, wf_limits *total, int64_t scale, wf_vector vector) {
  if (scale == 1 && add_lanes_to_one(domain, total, vector)) return;
  if (vector.lanes) spread(domain, total);
  for (uint32_t t = count_entries(domain, total); t-- > 0;)
    total->at[t] =
        wf_add_intervals(total->at[t], scale, (wf_interval){wf_lane(vector, t), wf_lane(vector, t)});
}

// Takes a multiple of `x - d * floor(x / d)`, which lies in [0, d), out of the sum.
static bool take_remainder(query q, const wf_unknown *quotient, wf_terms *sum, wf_limits *total) {
  const wf_form *dividend = quotient->operands[0];
  int64_t factor = share_of(sum, &dividend->sum);
  wf_terms remainder = dividend->sum, rest = *sum;
  if (!factor || !wf_add_sums(&remainder, -quotient->number, &(wf_terms){1, {{quotient, 1}}}) ||
      !wf_add_sums(&rest, -factor, &remainder))
    return false;
  *sum = rest;
  wf_limits part;
  start_limits(&part, (wf_interval){0, quotient->number - 1});
  add_vector(q.domain, &part, -1, dividend->base);
  tighten(q.domain, q.constraints, &remainder, &part);
  add_limits(q.domain, total, factor, &part);
  return true;
}

static void take_constrained(query q, const wf_terms *named, wf_terms *sum, wf_limits *total) {
  int64_t factor = named->count > 1 ? share_of(sum, named) : 0;
  if (!factor || !wf_add_sums(sum, -factor, named)) return;
  wf_limits part;
  // Without the constraints, since one of them would name the same part again.
  find_limits((query){q.domain, NULL, q.depth}, (wf_vector){0}, *named, &part);
  tighten(q.domain, q.constraints, named, &part);
  add_limits(q.domain, total, factor, &part);
}

static void find_limits(query q, wf_vector base, wf_terms sum, wf_limits *total) {
  start_limits(total, (wf_interval){0});
  const wf_terms whole = sum;
  EACH_CONSTRAINT (constraint, q.constraints) take_constrained(q, &constraint->sum, &sum, total);
  bool is_related = !wf_same_sum(&sum, &whole);
  for (uint32_t i = whole.count; i-- > 0;) {
    const wf_unknown *unknown = whole.at[i].unknown;
    if (unknown->kind == WF_UNKNOWN_QUOTIENT && scale_in(&sum, unknown))
      is_related |= take_remainder(q, unknown, &sum, total);
  }
  add_singly(q, &sum, total);
  if (is_related) {
    wf_limits plain;
    start_limits(&plain, (wf_interval){0});
    add_singly(q, &whole, &plain);
    if (plain.varies) spread(q.domain, total);
    for (uint32_t t = count_entries(q.domain, total); t-- > 0;)
      total->at[t] = wf_meet_of(total->at[t], wf_limits_at(&plain, t));
  }
  add_vector(q.domain, total, 1, base);
}

void wf_find_limits(wf_domain *domain, const wf_constraint *constraints, wf_vector base, const wf_terms *sum,
                    wf_limits *limits) {
  find_limits((query){domain, constraints, 0}, base, *sum, limits);
}

wf_interval wf_range_of(wf_domain *domain, const wf_context *context, const wf_form *form) {
  wf_limits limits;
  if (!context) {
    wf_find_limits(domain, NULL, (wf_vector){0}, &form->sum, &limits);
    wf_interval base = {wf_least_lane(form->base), wf_greatest_lane(form->base)};
    if (!limits.varies) return wf_add_intervals(limits.at[0], 1, base);
  }
  wf_find_limits(domain, context ? context->constraints : NULL, form->base, &form->sum, &limits);
  wf_interval range = {WF_INFINITY, -WF_INFINITY};
  for (uint32_t first = 0, count = count_entries(domain, &limits); first < count; first += WF_WARP_SIZE) {
    uint32_t lanes = context && limits.varies ? context->threads.lanes[first / WF_WARP_SIZE] : UINT32_MAX;
    for (lanes &= wf_low_mask(count - first); lanes; lanes &= lanes - 1)
      range = wf_hull_of(range, limits.at[first + (uint32_t)__builtin_ctz(lanes)]);
  }
  // With nobody there, any answer is true.
  return range.low <= range.high ? range : (wf_interval){0};
}

// base + sum >= 0
static void add_constraint(wf_domain *domain, wf_context *context, wf_vector base, const wf_terms *sum) {
  wf_constraint *added = WF_NEW(domain->arena, wf_constraint);
  int64_t divisor = wf_sum_divisor(sum);
  *added = (wf_constraint){.next = context->constraints,
                           .depth = context->constraints ? context->constraints->depth + 1 : 1,
                           .is_upper = sum->at[0].scale < 0,
                           .limit = wf_divide_vector(domain, base, divisor),
                           .sum = *sum};
  if (!added->is_upper) added->limit = wf_add_vectors(domain, (wf_vector){0}, -1, added->limit);
  WF_EACH (summand, added->sum) summand->scale /= added->is_upper ? -divisor : divisor;
  context->constraints = added;
}

// In `i < n`, the most that n can be limits i.
static void derive_constraints(wf_domain *domain, wf_context *context, const wf_form *form) {
  WF_EACH (summand, form->sum) {
    wf_terms own = {1, {*summand}};
    wf_form others = {.sum = form->sum};
    wf_add_sums(&others.sum, -1, &own);
    int64_t most = wf_range_of(domain, context, &others).high;
    int64_t least = wf_range_of(domain, NULL, &(wf_form){.sum = own}).low;
    if (most < WF_LARGEST && least + most + wf_least_lane(form->base) < 0)
      add_constraint(domain, context, (wf_vector){form->base.lanes, form->base.constant + most}, &own);
  }
}

static void assume_truth(wf_domain *domain, wf_context *context, const wf_unknown *test, bool holds);

// A test that the claim leaves only one outcome.
static void follow_test(wf_domain *domain, wf_context *context, const wf_form *form) {
  const wf_summand *only = form->sum.at;
  if (form->sum.count != 1 || form->base.lanes || only->unknown->range.low || only->unknown->range.high != 1)
    return;
  if (form->base.constant < 0) assume_truth(domain, context, only->unknown, true);
  if (form->base.constant + only->scale < 0) assume_truth(domain, context, only->unknown, false);
}

void wf_assume_at_least_zero(wf_domain *domain, wf_context *context, const wf_form *form) {
  if (!form) return;
  wf_limits limits;
  wf_find_limits(domain, context->constraints, form->base, &form->sum, &limits);
  bool is_news = limits.at[0].low < 0;
  if (!limits.varies && limits.at[0].high < 0) context->threads = (wf_thread_set){0};
  for (uint32_t t = 0; limits.varies && t < domain->threads; ++t) {
    if (limits.at[t].high < 0) wf_remove_thread(&context->threads, t);
    is_news |= limits.at[t].low < 0;
  }
  if (wf_is_concrete(form) || !is_news || !wf_has_threads(&context->threads)) return;
  if (form->sum.count > 1 && form->sum.count <= MAX_DERIVED) derive_constraints(domain, context, form);
  add_constraint(domain, context, form->base, &form->sum);
  follow_test(domain, context, form);
}

void wf_assume_zero(wf_domain *domain, wf_context *context, const wf_form *form, bool holds) {
  if (!form) return;
  const wf_form *negated = wf_scale_form(domain, form, -1);
  if (holds) {
    wf_assume_at_least_zero(domain, context, form);
    wf_assume_at_least_zero(domain, context, negated);
    return;
  }
  if (wf_is_concrete(form)) {
    WF_EACH_MEMBER (t, &context->threads)
      if (!wf_lane(form->base, t)) wf_remove_thread(&context->threads, t);
    return;
  }
  wf_interval range = wf_range_of(domain, context, form);
  if (range.low >= 0) wf_assume_at_least_zero(domain, context, wf_shift_form(domain, form, -1));
  if (range.low < 0 && range.high <= 0)
    wf_assume_at_least_zero(domain, context, wf_shift_form(domain, negated, -1));
}

// `a && b` is b on the path where a held, and zero on the other: a one says which path was taken.
static void assume_choice(wf_domain *domain, wf_context *context, const wf_unknown *choice, bool holds) {
  for (unsigned side = 0; side < 2; ++side) {
    const wf_form *other = choice->operands[!side];
    if (!wf_is_scalar(other) || other->base.constant == holds) continue;
    const wf_context *taken = choice->contexts[side];
    const wf_constraint *common = wf_common_constraints(taken->constraints, context->constraints);
    context->threads = wf_intersection_of(&context->threads, &taken->threads);
    for (const wf_constraint *at = taken->constraints; at != common; at = at->next) {
      wf_constraint *copy = wf_copy(domain->arena, at, sizeof *at);
      copy->next = context->constraints;
      copy->depth = copy->next->depth + 1;
      context->constraints = copy;
    }
    wf_assume_zero(domain, context, wf_shift_form(domain, choice->operands[side], -(int64_t)holds), true);
  }
}

static void assume_truth(wf_domain *domain, wf_context *context, const wf_unknown *test, bool holds) {
  const wf_form *operand = test->operands[0];
  // A long chain of conditions is followed only so far.
  if (context->constraints->depth > 4 * MAX_CONSTRAINTS) return;
  switch (test->kind) {
  case WF_UNKNOWN_IS_ZERO: wf_assume_zero(domain, context, operand, holds); break;
  case WF_UNKNOWN_AT_LEAST_ZERO:
    if (!holds) operand = wf_shift_form(domain, wf_scale_form(domain, operand, -1), -1);
    wf_assume_at_least_zero(domain, context, operand);
    break;
  case WF_UNKNOWN_PRODUCT: // of two truth values, which `number` vouches for
    for (unsigned i = 0; i < 2 && holds && test->number; ++i)
      wf_assume_zero(domain, context, test->operands[i], false);
    break;
  case WF_UNKNOWN_CHOICE: assume_choice(domain, context, test, holds); break;
  default: break;
  }
}

const wf_constraint *wf_common_constraints(const wf_constraint *a, const wf_constraint *b) {
  while (a && b && a != b)
    if (a->depth > b->depth)
      a = a->next;
    else
      b = b->next;
  return a == b ? a : NULL;
}

bool wf_contradicts(const wf_constraint *constraint, const wf_constraint *others) {
  if (constraint->limit.lanes || wf_sum_level(&constraint->sum) < WF_LEVEL_BLOCK) return false;
  EACH_CONSTRAINT (other, others) {
    if (other->is_upper == constraint->is_upper || other->limit.lanes) continue;
    int64_t gap = other->limit.constant - constraint->limit.constant;
    if ((constraint->is_upper ? gap > 0 : gap < 0) && wf_same_sum(&other->sum, &constraint->sum)) return true;
  }
  return false;
}
