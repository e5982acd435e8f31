// Removes a kernel's bank conflicts, or says how to.
#ifndef WF_BANKS_H
#define WF_BANKS_H

#include "pack/bank_plan.h"

// Changes no IR.
void wf_advise_on_banks(wf_arena *arena, const wf_bank_plan *plan, wf_outcome *outcome);
// Comes after the kernel's repairs and before its packing. Returns whether anything changed.
bool wf_remove_bank_conflicts(wf_arena *arena, const wf_bank_plan *plan, wf_outcome *outcome);

#endif
