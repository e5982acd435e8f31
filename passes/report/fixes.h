// A plan's repairs as edits of the source.
#ifndef WF_REPORT_FIXES_H
#define WF_REPORT_FIXES_H

#include "ir/outcome.h"
#include "repair/plan.h"

typedef struct wf_fixes wf_fixes;

// It lives in the program's arena.
const wf_fixes *wf_find_fixes(const wf_plan *plan);
// Sets the finding's `fix` or its `no_fix`, which are kept in `arena`.
void wf_attach_fix(wf_arena *arena, const wf_fixes *fixes, const wf_repair *repair, wf_finding *finding);

#endif
