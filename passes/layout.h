// Decides a kernel's final shared-memory layout, and carries the decision out.
#ifndef WF_LAYOUT_H
#define WF_LAYOUT_H

#include "dynamic/record.h"
#include "ir/outcome.h"
#include "pack/pool_plan.h"
#include "repair/plan.h"

typedef struct wf_layout {
  LLVMValueRef kernel;
  wf_pool pool;                     // its size is zero if the variables stay as they are
  const char *oversize;             // why the variables do not fit, or null
  wf_need_steps need;               // empty for no record
  const struct wf_bank_plan *banks; // null if the kernel has no bank conflict
} wf_layout;

// Changes no IR. `*plan` comes as the repairs of the kernel as written, and leaves as those for its final
// layout. The result and the findings are kept in `arena`.
wf_layout wf_plan_layout(wf_arena *arena, wf_plan **plan, const wf_options *options, wf_outcome *outcome);
// Comes after all repairs of the module, since it makes working copies stale. It adds to the kernel's
// outcome, and returns whether anything changed.
bool wf_apply_layout(wf_arena *arena, const wf_layout *layout, const wf_outcomes *outcomes);

#endif
