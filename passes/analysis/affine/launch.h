// The forms of what a launch gives every thread: constants, and the registers that say where the thread is.
#ifndef WF_ANALYSIS_AFFINE_LAUNCH_H
#define WF_ANALYSIS_AFFINE_LAUNCH_H

#include "analysis/affine/transfer.h"
#include "analysis/points_to.h"

typedef struct wf_launch_forms {
  wf_domain *domain;
  const wf_facts *facts;
  const wf_form *thread_number; // null in a stated block, whose unread axes make the numbers repeat
  const wf_form *registers[WF_LANE + 1];
} wf_launch_forms;

// A `block` of zeros stands for every block with no more threads than the domain has.
wf_launch_forms wf_launch_forms_of(wf_domain *domain, const wf_facts *facts, const unsigned block[3]);
// Null unless `op` is a constant, an address, an argument, a register or the thread's number.
const wf_form *wf_form_at_launch(const wf_launch_forms *launch, const wf_op *op, wf_reading reading);

#endif
