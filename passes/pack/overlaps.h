// Asks the hazard engine what it takes to lay variables over each other.
#ifndef WF_PACK_OVERLAPS_H
#define WF_PACK_OVERLAPS_H

#include "pack/arrangement.h"
#include "pack/conflicts.h"
#include "repair/plan.h"

typedef struct wf_overlap_judge {
  const wf_usage *usage;
  unsigned jobs;
  wf_plan *plan;        // for the arrangement that was judged last
  uint32_t own_repairs; // that the kernel needs as it was written
  uint32_t own_hazards; // that are left in it then
} wf_overlap_judge;

typedef struct wf_overlap_price {
  bool is_safe;                 // every hazard that the overlaps cause is mended
  bool is_free;                 // and nothing was inserted for them
  const wf_object *culprits[2]; // two variables whose overlap is unsafe; may be null
} wf_overlap_price;

// `plan` is for the kernel as it was written.
wf_overlap_judge wf_overlap_judge_for(const wf_usage *usage, wf_plan *plan, unsigned jobs);
// Replaces the judge's plan, unless neither this arrangement nor the last has an overlap.
wf_overlap_price wf_price_overlaps(wf_overlap_judge *judge, const wf_arrangement *arrangement);

// Pins the variables whose accesses do not follow the program's plain reading, or were not checked.
void wf_pin_unchecked(wf_usage *usage, const wf_plan *plan);
// The engine sees no hazard at an access that none of its launches made, so only a barrier can free that one.
void wf_separate_unseen(const wf_usage *usage, const wf_survey *survey, const wf_conflicts *conflicts);

#endif
