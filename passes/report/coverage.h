// What a verdict covers: the launches that were checked, and whether a proof or only samples stand behind it.
#ifndef WF_REPORT_COVERAGE_H
#define WF_REPORT_COVERAGE_H

#include "ir/outcome.h"
#include "repair/plan.h"

// Fills in `is_proved` and `launches`, in `arena`.
void wf_describe_coverage(wf_arena *arena, const wf_plan *plan, wf_outcome *outcome);

#endif
