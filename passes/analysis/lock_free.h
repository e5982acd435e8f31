// Which compare-and-swap loops make progress by themselves, and so wait for nobody.
#ifndef WF_ANALYSIS_LOCK_FREE_H
#define WF_ANALYSIS_LOCK_FREE_H

#include "ir/program.h"

// Whether it is a compare-and-swap that retries with what it has read, in a loop that ends once it succeeds.
bool wf_is_lock_free(const wf_program *program, const wf_op *op);

#endif
