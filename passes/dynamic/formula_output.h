// Formulas as values, as the steps of a record, and as text.
#ifndef WF_DYNAMIC_FORMULA_OUTPUT_H
#define WF_DYNAMIC_FORMULA_OUTPUT_H

#include "analysis/formula.h"
#include "dynamic/record.h"

// Evaluates formulas in `count` cases at once. A zeroed `known` is an empty cache.
typedef struct wf_valuation {
  wf_arena *arena;
  uint32_t count;
  int64_t (*leaf)(const wf_formula *leaf, uint32_t index); // for leaves other than numbers
  wf_map known;
} wf_valuation;

const int64_t *wf_formula_values(wf_valuation *valuation, const wf_formula *formula);
// The formula must hold no symbol. There may be more steps than a record can take.
wf_need_steps wf_formula_steps(wf_arena *arena, const wf_formula *formula);
// Close to C. Very long formulas are cut short.
const char *wf_formula_text(wf_arena *arena, const wf_formula *formula);

#endif
