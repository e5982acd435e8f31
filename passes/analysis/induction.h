// Induction variables: how a value that goes round a loop changes, and what does not change at all.
#ifndef WF_ANALYSIS_INDUCTION_H
#define WF_ANALYSIS_INDUCTION_H

#include "ir/program.h"

typedef enum wf_progression {
  WF_PROGRESSION_OTHER,
  WF_PROGRESSION_ADDS,   // `i += a`, `i = i - a + b`, whatever is added
  WF_PROGRESSION_SCALES, // `i *= 2`, `i = (i + 1) / 2`, `i = (i + 1) % 3`
} wf_progression;

// All null for a value that is no phi of a loop's header.
typedef struct wf_induction {
  const wf_op *initial, *next; // each is null if the ways in, or back, bring several values
  wf_progression progression;
  const wf_op *step; // the other operand of `next`, if one is the phi and this one is invariant
} wf_induction;

wf_induction wf_induction_of(const wf_op *value);

// Whether `value` is the same in every iteration of `loop`.
bool wf_is_invariant(const wf_op *value, const wf_loop *loop);
// Whether a value seems to grow steadily with the iterations of a loop, with nothing to wrap it round.
bool wf_is_linear_in(const wf_op *value, const wf_loop *loop);

#endif
