// Interval arithmetic.
//
//   bins[(key >> 4) & 15]      key in [0, 255], so key >> 4 is in [0, 15] and the mask takes nothing off
#include "analysis/affine/interval.h"

static const wf_interval ZERO = {0, 0};

static wf_interval sum_of(wf_interval a, wf_interval b) {
  wf_interval sum;
  bool wraps = __builtin_add_overflow(a.low, b.low, &sum.low);
  return wraps || __builtin_add_overflow(a.high, b.high, &sum.high) ? WF_ANY_WORD : sum;
}

static wf_interval product_of(wf_interval a, wf_interval b) {
  wf_interval product = {INT64_MAX, INT64_MIN};
  for (unsigned corner = 0; corner < 4; ++corner) {
    int64_t value = 0;
    if (__builtin_mul_overflow(corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low, &value))
      return WF_ANY_WORD;
    product = wf_hull_of(product, (wf_interval){value, value});
  }
  return product;
}

static wf_interval quotient_of(wf_interval a, wf_interval b) {
  if (b.low < 1) return wf_hull_of(a, ZERO);
  return (wf_interval){a.low / (a.low < 0 ? b.low : b.high), a.high / (a.high < 0 ? b.high : b.low)};
}

static wf_interval remainder_of(wf_interval a, wf_interval b) {
  const int64_t most = WF_MAX(b.high, 1) - 1;
  return wf_meet_of(wf_hull_of(a, ZERO), (wf_interval){-most, most});
}

static wf_interval shifted_left(wf_interval a, wf_interval count) {
  if (!wf_lies_within(count, (wf_interval){0, 62})) return WF_ANY_WORD;
  return product_of(a, (wf_interval){1LL << count.low, 1LL << count.high});
}

static wf_interval shifted_right(wf_interval a, wf_interval count) {
  if (!wf_lies_within(count, (wf_interval){0, 63})) return wf_hull_of(a, ZERO);
  return (wf_interval){a.low >> (a.low < 0 ? count.low : count.high),
                       a.high >> (a.high < 0 ? count.high : count.low)};
}

// An operand that is never negative limits the result.
static wf_interval common_bits(wf_interval a, wf_interval b) {
  if (a.low < 0 && b.low < 0) return WF_ANY_WORD;
  return (wf_interval){0, WF_MIN(a.low < 0 ? INT64_MAX : a.high, b.low < 0 ? INT64_MAX : b.high)};
}

static wf_interval mixed_bits(wf_interval a, wf_interval b) {
  if (a.low < 0 || b.low < 0) return WF_ANY_WORD;
  return (wf_interval){0, (int64_t)wf_low_mask(64 - __builtin_clzll((uint64_t)(a.high | b.high | 1)))};
}

wf_interval wf_interval_of(wf_opcode code, wf_interval a, wf_interval b) {
  if (wf_is_comparison(code)) return (wf_interval){0, 1};
  switch (code) {
  case WF_OP_ADD: return sum_of(a, b);
  case WF_OP_MUL: return product_of(a, b);
  case WF_OP_UDIV:
  case WF_OP_SDIV: return quotient_of(a, b);
  case WF_OP_UREM:
  case WF_OP_SREM: return remainder_of(a, b);
  case WF_OP_SHL: return shifted_left(a, b);
  case WF_OP_LSHR:
  case WF_OP_ASHR: return shifted_right(a, b);
  case WF_OP_AND: return common_bits(a, b);
  case WF_OP_OR:
  case WF_OP_XOR: return mixed_bits(a, b);
  case WF_OP_UMIN:
  case WF_OP_SMIN: return (wf_interval){WF_MIN(a.low, b.low), WF_MIN(a.high, b.high)};
  case WF_OP_UMAX:
  case WF_OP_SMAX: return (wf_interval){WF_MAX(a.low, b.low), WF_MAX(a.high, b.high)};
  default: return WF_ANY_WORD;
  }
}

static int64_t lower_limit(__int128 value) {
  return value < -WF_LARGEST ? -WF_INFINITY : (int64_t)WF_MIN(value, WF_LARGEST);
}
static int64_t upper_limit(__int128 value) { return -lower_limit(-value); }
static bool is_infinite(int64_t limit) { return limit <= -WF_INFINITY || limit >= WF_INFINITY; }

// Wide enough that no finite addend brings it back.
static __int128 widened(int64_t limit, int64_t scale) {
  if (!is_infinite(limit)) return (__int128)limit * scale;
  return ((__int128)1 << 120) * WF_COMPARE(limit, 0) * WF_COMPARE(scale, 0);
}

wf_interval wf_add_large_intervals(wf_interval a, int64_t scale, wf_interval b) {
  return (wf_interval){lower_limit(widened(a.low, 1) + widened(scale > 0 ? b.low : b.high, scale)),
                       upper_limit(widened(a.high, 1) + widened(scale > 0 ? b.high : b.low, scale))};
}

wf_interval wf_multiply_intervals(wf_interval a, wf_interval b) {
  if (wf_is_finite(a)) return wf_hull_of(wf_add_intervals(ZERO, a.low, b), wf_add_intervals(ZERO, a.high, b));
  if (wf_is_finite(b)) return wf_multiply_intervals(b, a);
  return (wf_interval){a.low >= 0 && b.low >= 0 ? 0 : -WF_INFINITY, WF_INFINITY};
}

wf_interval wf_divide_interval(wf_interval range, int64_t divisor) {
  return (wf_interval){is_infinite(range.low) ? range.low : wf_floor_divide(range.low, divisor),
                       is_infinite(range.high) ? range.high : wf_floor_divide(range.high, divisor)};
}
