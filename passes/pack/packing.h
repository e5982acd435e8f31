// The policy: whether a kernel's static variables are packed, and how tightly.
#ifndef WF_PACK_PACKING_H
#define WF_PACK_PACKING_H

#include "ir/outcome.h"
#include "pack/pool_plan.h"
#include "pack/variables.h"
#include "repair/plan.h"

typedef struct wf_packing_task {
  wf_arena *results;
  wf_usage *usage;
  const wf_options *options;
  bool may_change;
  wf_plan **plan; // is replaced by the one for the chosen layout
  wf_outcome *outcome;
  const char **oversize; // is set to an explanation if the variables do not fit
} wf_packing_task;

// The pool's size is zero if the kernel is to stay as it is.
wf_pool wf_plan_packing(const wf_packing_task *task);

#endif
