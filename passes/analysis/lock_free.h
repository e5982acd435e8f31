// Which compare-and-swap loops make progress by themselves, and so wait for nobody.
#ifndef WF_ANALYSIS_LOCK_FREE_H
#define WF_ANALYSIS_LOCK_FREE_H

#include "ir/program.h"

// A compare-and-swap that expects what it read in the iteration before.
bool wf_is_retried_swap(const wf_op *op);
// Such a one whose loop ends once it has succeeded.
bool wf_is_lock_free(const wf_program *program, const wf_op *op);

#endif
