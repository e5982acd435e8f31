// The remarks on bank conflicts.
#ifndef WF_REPORT_BANK_FINDINGS_H
#define WF_REPORT_BANK_FINDINGS_H

#include "pack/bank_plan.h"

// `problem` is that of all the variables that share `map`, of which `variable` is the one to name.
void wf_note_remapping(wf_arena *arena, const wf_bank_variable *variable, const wf_bank_problem *problem,
                       const wf_bank_map *map, wf_outcome *outcome);
// Says what padding to type, if one is a clear gain. `reason` is why the plugin does not do it, or null.
void wf_advise_padding(wf_arena *arena, const wf_bank_plan *plan, const wf_bank_variable *variable,
                       const char *reason, wf_outcome *outcome);

#endif
