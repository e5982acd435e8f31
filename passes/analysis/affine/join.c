// What the two forms have in common stays, and an unknown with the widest step that fits covers the rest:
//
//   odd ? &tile[1][t] : &tile[0][t]     tile + 4 t + 1024 u, with u in [0, 1]
#include "analysis/affine/join.h"

#include "support/math.h"

#include <stdlib.h>

typedef struct side {
  const wf_form *rest; // without the common part
  const wf_context *context;
  wf_limits limits;
} side;

static wf_form common_part(const wf_form *a, const wf_form *b) {
  wf_form common = {.base.lanes = a->base.lanes == b->base.lanes ? a->base.lanes : NULL};
  WF_EACH (left, a->sum)
    WF_EACH (right, b->sum)
      if (left->unknown == right->unknown && left->scale == right->scale)
        common.sum.at[common.sum.count++] = *left;
  return common;
}

static bool is_in(const side *one, uint32_t thread) { return wf_has_thread(&one->context->threads, thread); }

static int64_t step_between(const side sides[2]) {
  uint64_t step =
      wf_gcd((uint64_t)wf_sum_divisor(&sides[0].rest->sum), (uint64_t)wf_sum_divisor(&sides[1].rest->sum));
  wf_thread_set both = wf_intersection_of(&sides[0].context->threads, &sides[1].context->threads);
  WF_EACH_MEMBER (t, &both)
    step = wf_gcd((uint64_t)llabs(wf_lane(sides[0].rest->base, t) - wf_lane(sides[1].rest->base, t)), step);
  return (int64_t)step;
}

// The choice is `(rest - start) / step`, which only a search for inputs needs to work out.
static const wf_form *add_choice(wf_domain *domain, const side sides[2], const wf_form *start, int64_t step,
                                 wf_interval range, unsigned level) {
  wf_unknown choice = {.kind = WF_UNKNOWN_CHOICE, .level = (uint8_t)level, .range = range};
  for (unsigned i = 0; i < 2; ++i) {
    const wf_form *offset = wf_add_forms(domain, sides[i].rest, -1, start);
    if (!offset) return NULL;
    wf_terms sum = offset->sum;
    WF_EACH (summand, sum) summand->scale /= step;
    choice.operands[i] = wf_make_form(domain, wf_divide_vector(domain, offset->base, step), &sum);
    choice.contexts[i] = wf_copy(domain->arena, sides[i].context, sizeof(wf_context));
    choice.level = (uint8_t)WF_MIN(choice.level, wf_form_level(choice.operands[i]));
  }
  return wf_add_forms(domain, start, step, wf_fresh_unknown(domain, choice));
}

// The limit in steps from `start`, rounded towards the inside.
static wf_interval in_steps(wf_interval range, int64_t start, int64_t step) {
  if (range.low > -WF_INFINITY) range.low = -wf_floor_divide(start - range.low, step);
  if (range.high < WF_INFINITY) range.high = wf_floor_divide(range.high - start, step);
  return range;
}

// Neither rest has lanes, so the choice may be the same in all threads.
static const wf_form *join_scalars(wf_domain *domain, const side sides[2], unsigned level) {
  int64_t first = sides[0].rest->base.constant, second = sides[1].rest->base.constant;
  int64_t step = (int64_t)wf_gcd((uint64_t)step_between(sides), (uint64_t)llabs(first - second));
  wf_interval range = wf_hull_of(wf_range_of(domain, sides[0].context, sides[0].rest),
                                 wf_range_of(domain, sides[1].context, sides[1].rest));
  int64_t start = WF_MIN(first, second);
  return add_choice(domain, sides, wf_constant_form(domain, start), step, in_steps(range, start, step),
                    level);
}

// Each thread counts from its own least value.
static const wf_form *join_lanes(wf_domain *domain, side sides[2], unsigned level) {
  for (unsigned i = 0; i < 2; ++i)
    wf_find_limits(domain, sides[i].context->constraints, sides[i].rest->base, &sides[i].rest->sum,
                   &sides[i].limits);
  int64_t step = step_between(sides), starts[WF_MAX_BLOCK_THREADS];
  wf_interval range = {0};
  for (uint32_t t = 0; t < domain->threads; ++t) {
    const side *own = &sides[is_in(&sides[1], t)], *other = &sides[!is_in(&sides[0], t)];
    starts[t] = wf_lane(own->rest->base, t);
    if (!step || !is_in(own, t)) continue;
    wf_interval both = wf_hull_of(wf_limits_at(&own->limits, t), wf_limits_at(&other->limits, t));
    if (both.low > -WF_INFINITY) starts[t] += step * in_steps(both, starts[t], step).low;
    range = wf_hull_of(range, in_steps(both, starts[t], step));
  }
  const wf_form *start = wf_make_form(domain, wf_vector_of(domain, starts), NULL);
  return step ? add_choice(domain, sides, start, step, range, level) : start;
}

const wf_form *wf_join_forms(wf_domain *domain, const wf_form *a, const wf_context *in_a, const wf_form *b,
                             const wf_context *in_b, unsigned level) {
  if (!wf_has_threads(&in_a->threads)) return b;
  if (!wf_has_threads(&in_b->threads)) return a;
  if (wf_same_form(a, b)) return wf_marked_exact(domain, a, a->exact & b->exact);
  const wf_form common = common_part(a, b);
  side sides[2];
  for (unsigned i = 0; i < 2; ++i) {
    sides[i].rest = wf_add_forms(domain, i ? b : a, -1, &common);
    sides[i].context = i ? in_b : in_a;
    if (!sides[i].rest) return NULL;
  }
  bool has_lanes = sides[0].rest->base.lanes || sides[1].rest->base.lanes;
  bool are_apart = !wf_threads_meet(&in_a->threads, &in_b->threads);
  const wf_form *rest =
      has_lanes || are_apart ? join_lanes(domain, sides, level) : join_scalars(domain, sides, level);
  return wf_marked_exact(domain, wf_add_forms(domain, &common, 1, rest), a->exact & b->exact);
}
