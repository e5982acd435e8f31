// Findings for the faults that are no races.
#ifndef WF_REPORT_MISUSES_H
#define WF_REPORT_MISUSES_H

#include "analysis/alignment.h"
#include "detect/misuse/misuse.h"

void wf_add_misuse_findings(wf_arena *arena, const wf_program *program, const wf_misuses *misuses,
                            wf_outcome *outcome);
void wf_add_alignment_findings(wf_arena *arena, const wf_program *program,
                               const wf_underaligned_list *variables, bool only_checks, wf_outcome *outcome);

#endif
