// Formulas over signed 64-bit integers, with the operations of <warpfence/need.h>. They are shared and kept
// in a normal form, so two that are built alike are the same pointer. Null is "unknown", and spreads.
#ifndef WF_ANALYSIS_FORMULA_H
#define WF_ANALYSIS_FORMULA_H

#include "support/map.h"
#include "support/vec.h"

#include <stdbool.h>
#include <warpfence/need.h>

// A leaf whose meaning is up to its creator. It cannot be recorded.
enum { WF_FORMULA_SYMBOL = WARPFENCE_NEED_OPERATION_COUNT };

typedef struct wf_formula {
  warpfence_need_step step; // only a leaf uses its `a`, `b` and `value`
  const struct wf_formula *a, *b;
  int64_t low, high; // inclusive bounds on the value
  uint32_t id;       // larger than that of any operand
  uint32_t depth;
  uint32_t marks; // the union of its symbols' marks
} wf_formula;

// A zeroed struct with an arena is an empty set.
typedef struct wf_formulas {
  wf_arena *arena;
  wf_map by_content;
} wf_formulas;

const wf_formula *wf_number(wf_formulas *set, int64_t value);
const wf_formula *wf_leaf(wf_formulas *set, warpfence_need_step step, int64_t low, int64_t high);
const wf_formula *wf_symbol(wf_formulas *set, int64_t name, uint32_t marks, int64_t low, int64_t high);
const wf_formula *wf_apply(wf_formulas *set, warpfence_need_operation operation, const wf_formula *a,
                           const wf_formula *b);

const wf_formula *wf_sum(wf_formulas *set, const wf_formula *a, const wf_formula *b);
const wf_formula *wf_difference(wf_formulas *set, const wf_formula *a, const wf_formula *b);
const wf_formula *wf_plus(wf_formulas *set, const wf_formula *a, int64_t amount);
const wf_formula *wf_product(wf_formulas *set, const wf_formula *a, const wf_formula *b);
// Of a formula that is zero or one.
const wf_formula *wf_negation(wf_formulas *set, const wf_formula *condition);

// Says what replaces each symbol, which may be null. A zeroed `done` is an empty cache.
typedef struct wf_substitution {
  wf_formulas *set;
  const wf_formula *(*replace)(struct wf_substitution *self, const wf_formula *symbol);
  void *context;
  wf_map done;
} wf_substitution;

const wf_formula *wf_substitute(wf_substitution *substitution, const wf_formula *formula);

// Null unless `divisor` divides every number of the sum.
const wf_formula *wf_exact_quotient(wf_formulas *set, const wf_formula *sum, int64_t divisor);
// The number by which a sum multiplies `atom`, and the number that it adds.
int64_t wf_coefficient(const wf_formula *sum, const wf_formula *atom);
int64_t wf_constant_part(const wf_formula *sum);

static inline bool wf_is_number(const wf_formula *formula) {
  return formula && formula->step.operation == WARPFENCE_NEED_CONSTANT;
}

static inline bool wf_equals(const wf_formula *formula, int64_t value) {
  return wf_is_number(formula) && formula->low == value;
}

#endif
