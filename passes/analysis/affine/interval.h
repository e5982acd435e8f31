// Intervals of integers, and the one table of what each operation makes of them.
#ifndef WF_ANALYSIS_AFFINE_INTERVAL_H
#define WF_ANALYSIS_AFFINE_INTERVAL_H

#include "ir/opcode.h"
#include "support/math.h"

// No number in a vector or a form is larger than the first, so a few of them add up without overflow. The
// second stands for infinity in a limit.
#define WF_LARGEST (1LL << 56)
#define WF_INFINITY (1LL << 61)

typedef struct wf_interval {
  int64_t low, high; // inclusive
} wf_interval;

#define WF_ANY_WORD ((wf_interval){INT64_MIN, INT64_MAX})

static inline bool wf_lies_within(wf_interval inner, wf_interval outer) {
  return inner.low >= outer.low && inner.high <= outer.high;
}
static inline wf_interval wf_hull_of(wf_interval a, wf_interval b) {
  return (wf_interval){WF_MIN(a.low, b.low), WF_MAX(a.high, b.high)};
}
static inline wf_interval wf_meet_of(wf_interval a, wf_interval b) {
  return (wf_interval){WF_MAX(a.low, b.low), WF_MIN(a.high, b.high)};
}

// The results of a binary operation on signed 64-bit words, which is WF_ANY_WORD if they may wrap. The caller
// reads the operands with the operation's sign and width. A divisor below one gives zero.
wf_interval wf_interval_of(wf_opcode code, wf_interval a, wf_interval b);

// The rest is for integers that never wrap, where WF_INFINITY, with either sign, is no limit.

static inline bool wf_is_finite(wf_interval range) {
  return range.low > -WF_INFINITY && range.high < WF_INFINITY;
}

// Rounds down. The divisor is positive.
static inline int64_t wf_floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0);
}

wf_interval wf_divide_interval(wf_interval range, int64_t divisor);
wf_interval wf_multiply_intervals(wf_interval a, wf_interval b);
wf_interval wf_add_large_intervals(wf_interval a, int64_t scale, wf_interval b);

static inline bool wf_is_small(int64_t value) { return value > -(1 << 24) && value < 1 << 24; }

// a + scale * b
static inline wf_interval wf_add_intervals(wf_interval a, int64_t scale, wf_interval b) {
  if (!wf_is_small(a.low) || !wf_is_small(a.high) || !wf_is_small(scale) || !wf_is_small(b.low) ||
      !wf_is_small(b.high))
    return wf_add_large_intervals(a, scale, b);
  return (wf_interval){a.low + scale * (scale > 0 ? b.low : b.high),
                       a.high + scale * (scale > 0 ? b.high : b.low)};
}

#endif
