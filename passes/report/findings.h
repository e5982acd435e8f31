// Puts a kernel's hazards and repairs into words.
#ifndef WF_REPORT_FINDINGS_H
#define WF_REPORT_FINDINGS_H

#include "ir/outcome.h"
#include "repair/plan.h"

// The findings live in `arena`. With `only_checks`, a hazard that the plan mends is a warning all the same.
void wf_add_findings(wf_arena *arena, const wf_plan *plan, bool only_checks, wf_outcome *outcome);
// For a kernel that was not checked at all.
void wf_add_unchecked_finding(wf_arena *arena, const char *reason, wf_outcome *outcome);

#endif
