// The repairs that a kernel needs. They are tried out in the program, and no IR is touched.
#ifndef WF_REPAIR_PLAN_H
#define WF_REPAIR_PLAN_H

#include "sample/survey.h"
#include "support/options.h"

typedef enum wf_remedy {
  WF_REMEDY_COHERENT_LOAD,
  WF_REMEDY_WAIT,
  WF_REMEDY_FENCE,
  WF_REMEDY_WARP_BARRIER,
  WF_REMEDY_ROLE_BARRIER,
  WF_REMEDY_BLOCK_BARRIER,
  WF_REMEDY_CLUSTER_BARRIER,
} wf_remedy;

typedef struct wf_repair {
  wf_remedy remedy;
  wf_ops ops;         // inserted, the main one first
  const wf_op *place; // the operation that the main one went before
  bool splits;        // threads meet from several instructions
  bool drains;        // those that skip it keep arriving after the branch
  bool withdrawn;
  wf_opcode *codes;       // of the operations, while it is withdrawn
  uint32_t cluster_sizes; // a bit for each size of cluster in which it runs; zero if it runs in all
  WF_VEC(wf_hazard) mends;
} wf_repair;

typedef struct wf_plan {
  wf_survey *survey;
  WF_VEC(wf_repair *) repairs;
  wf_hazards seen; // all that the kernel as written has, some of which others hid at first
  wf_hazards left;
  bool is_proved; // no race is left in shared memory, in the survey's shapes
  bool gave_up;   // at the step limit; there are no repairs
} wf_plan;

// Leaves the repairs in the program. `pool_offsets` is as for wf_detect_hazards.
wf_plan *wf_plan_repairs(wf_survey *survey, unsigned jobs, const uint64_t *pool_offsets);
// The same with no pool. It adds the samples that the repaired program turns out to need.
wf_plan *wf_plan_and_prove(wf_survey *survey, unsigned jobs);
// Takes them out again, so that another plan can be made.
void wf_discard_plan(wf_plan *plan);

// The job whose pass mends a hazard.
wf_job wf_job_of(const wf_hazard *hazard);

#endif
