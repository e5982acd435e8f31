// Findings as compiler diagnostics.
#ifndef WF_REPORT_REMARKS_H
#define WF_REPORT_REMARKS_H

#include "ir/outcome.h"

// One for each cause, at the user's own line, with notes if the observer is there.
void wf_emit_remarks(wf_arena *arena, const wf_outcomes *outcomes);

#endif
