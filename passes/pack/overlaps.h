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
// `may_add` allows new barriers. The judge's plan is then the one for this arrangement.
wf_overlap_price wf_price_overlaps(wf_overlap_judge *judge, const wf_arrangement *arrangement, bool may_add);

// Pins the variables whose accesses do not follow the program's plain reading, or were not checked.
void wf_pin_unchecked(wf_usage *usage, const wf_plan *plan);
// A variable with an asynchronous access that no whole run has made shares with no other.
void wf_separate_unrehearsed(const wf_usage *usage, const wf_survey *survey, const wf_conflicts *conflicts);

#endif
