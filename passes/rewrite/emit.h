// Writes a plan's repairs into the user's module.
#ifndef WF_REWRITE_EMIT_H
#define WF_REWRITE_EMIT_H

#include "repair/plan.h"

// Only the kernel itself is edited in place, so the workshop stays valid. Returns whether anything changed.
bool wf_emit_repairs(const wf_plan *plan);

#endif
