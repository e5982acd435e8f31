// Findings as compiler diagnostics.
#ifndef WF_REPORT_REMARKS_H
#define WF_REPORT_REMARKS_H

#include "ir/outcome.h"

void wf_emit_remarks(wf_arena *arena, const wf_outcome *outcome);

#endif
