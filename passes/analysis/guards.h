// When a block runs and how often a loop goes round, as formulas.
#ifndef WF_ANALYSIS_GUARDS_H
#define WF_ANALYSIS_GUARDS_H

#include "analysis/symbolic.h"

// A thread that gets to block `from` goes on to the guarded block exactly if `condition` holds.
typedef struct wf_guard {
  const wf_block *from; // a dominator; null for the entry block
  const wf_formula *condition;
} wf_guard;

// A loop that goes on while a counter, which moves by `step`, has not reached `bound`.
typedef struct wf_trips {
  const wf_formula *iteration; // the symbol; null if the trips are unknown
  const wf_formula *last;      // the last iteration that runs the body, or zero
  const wf_formula *start, *step, *bound;
  const wf_op
      *bounded;   // the counter, if it is tested before the body runs, so that it cannot have wrapped there
  bool is_signed; // how it is tested
} wf_trips;

typedef WF_VEC(const wf_formula *) wf_conditions;

wf_guard wf_guard_of(wf_symbolic *s, const wf_block *block);
// Whether a thread at the dominator of `to` gets there by way of `from`. Null if a loop lies between them.
const wf_formula *wf_arrival_condition(wf_symbolic *s, const wf_block *from, const wf_block *to);
// Appends the parts of a conjunction.
void wf_add_conditions(wf_symbolic *s, wf_conditions *conditions, const wf_formula *conjunction);

// Whether `op` runs when its block does.
const wf_formula *wf_predicate_of(wf_symbolic *s, const wf_op *op);

const wf_trips *wf_trips_of(wf_symbolic *s, const wf_loop *loop);

// What each iteration adds to a counter, or null unless that is always the same.
const wf_formula *wf_step_of(wf_symbolic *s, const wf_op *phi);

#endif
