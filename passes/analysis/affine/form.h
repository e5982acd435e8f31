// Affine forms over a block's threads: a concrete vector, plus a sum of scaled unknowns.
//
//   tile[k & 1][threadIdx.x ^ 5]     (5, 4, 7, 6, ...) + 256 k - 512 floor(k / 2)
//
// So a swizzle is exact while arguments, data and loop counters stay symbolic. A form is an unbounded integer
// that equals its value modulo 2^bits; it is `exact` where it is known to be that value itself.
#ifndef WF_ANALYSIS_AFFINE_FORM_H
#define WF_ANALYSIS_AFFINE_FORM_H

#include "analysis/affine/vector.h"
#include "ir/program.h"

enum { WF_MAX_SUMMANDS = 8 };

typedef struct wf_form wf_form;
typedef struct wf_context wf_context;

typedef enum wf_unknown_kind {
  WF_UNKNOWN_FREE,      // the result of `op`, or a value that goes round a loop
  WF_UNKNOWN_ITERATION, // counts a loop's rounds
  WF_UNKNOWN_QUOTIENT,  // the first operand over `number`, rounded down
  WF_UNKNOWN_PRODUCT,
  WF_UNKNOWN_AT_LEAST_ZERO, // one if the first operand is, else zero
  WF_UNKNOWN_IS_ZERO,
  WF_UNKNOWN_COMPUTED, // `op`'s arithmetic on the operands
  WF_UNKNOWN_CHOICE,   // the first operand in the first context, else the second
} wf_unknown_kind;

typedef struct wf_unknown {
  wf_unknown_kind kind;
  uint32_t id;
  uint32_t born; // the id of the newest free unknown that it is a function of
  uint8_t level;
  wf_interval range;
  int64_t number;
  const wf_op *op;
  const wf_form *operands[3];
  const wf_context *contexts[2];
} wf_unknown;

typedef struct wf_summand {
  const wf_unknown *unknown;
  int64_t scale;
} wf_summand;

// In the order of the unknowns' ids. No scale is zero.
typedef struct wf_terms {
  uint32_t count;
  wf_summand at[WF_MAX_SUMMANDS];
} wf_terms;

typedef enum wf_reading { WF_AS_SIGNED = 1, WF_AS_UNSIGNED = 2 } wf_reading;

struct wf_form {
  wf_vector base;
  uint8_t exact; // of wf_reading
  wf_terms sum;
};

// In the functions that return a form, null is "too large to write down", and spreads.
const wf_form *wf_make_form(wf_domain *domain, wf_vector base, const wf_terms *sum);
const wf_form *wf_constant_form(wf_domain *domain, int64_t value);
const wf_form *wf_marked_exact(wf_domain *domain, const wf_form *form, unsigned readings);
// a + scale * b
const wf_form *wf_add_forms(wf_domain *domain, const wf_form *a, int64_t scale, const wf_form *b);
const wf_form *wf_scale_form(wf_domain *domain, const wf_form *form, int64_t scale);
const wf_form *wf_shift_form(wf_domain *domain, const wf_form *form, int64_t amount);
// The same on sums alone. Returns false if the result is too large.
bool wf_add_sums(wf_terms *a, int64_t scale, const wf_terms *b);

// An unknown that equals no other.
const wf_form *wf_fresh_unknown(wf_domain *domain, wf_unknown unknown);
// A pure function of its operands, so one unknown wherever it is computed. Its level follows from theirs.
const wf_form *wf_derived_unknown(wf_domain *domain, wf_unknown unknown);

static inline bool wf_is_concrete(const wf_form *form) { return !form->sum.count; }
static inline bool wf_is_scalar(const wf_form *form) { return !form->sum.count && !form->base.lanes; }
bool wf_same_sum(const wf_terms *a, const wf_terms *b);
bool wf_same_form(const wf_form *a, const wf_form *b);
uint64_t wf_form_key(const wf_form *form);
// What a derived unknown computes, whatever its operands.
uint64_t wf_function_key(const wf_unknown *unknown);
unsigned wf_sum_level(const wf_terms *sum);
unsigned wf_form_level(const wf_form *form);
uint32_t wf_sum_born(const wf_terms *sum);
// The greatest common divisor of the scales; zero if there are none.
int64_t wf_sum_divisor(const wf_terms *sum);
// The summands whose scale is no multiple of `modulus`.
wf_terms wf_sum_modulo(const wf_terms *sum, int64_t modulus);

#endif
