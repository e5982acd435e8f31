// Which threads are sure to reach a place together. Unlike the survey this is a proof, for all inputs, since
// a barrier in the wrong place hangs. A user's barrier is never taken as evidence.
#ifndef WF_ANALYSIS_UNIFORMITY_H
#define WF_ANALYSIS_UNIFORMITY_H

#include "analysis/points_to.h"
#include "analysis/thread_set.h"

typedef struct wf_audience {
  uint8_t level; // of all the branches that control the block
  // Branches on the thread index alone select `threads`. If `exact`, the other branches have `role_level`,
  // and within a group of that level either all of `threads` come or none does.
  uint8_t role_level;
  bool exact;
  wf_thread_set threads;
} wf_audience;

typedef struct wf_uniformity {
  wf_arena *arena;
  const wf_facts *facts;
  const wf_flow *flow;
  unsigned block[3]; // the stated shape, or else one row of every thread that can exist
  bool shape_is_known;
  uint8_t *levels;        // by op id
  wf_audience *audiences; // by block index
  struct wf_thread_values *values;
} wf_uniformity;

// The objects from which loads may differ between threads even at one address.
typedef struct wf_distrust {
  wf_object_set always;
  wf_object_set racy;         // unless the load comes before `first_race`
  const wf_block *first_race; // dominates both sides of each of their races
} wf_distrust;

wf_uniformity *wf_analyse_uniformity(wf_arena *arena, const wf_facts *facts, const wf_flow *flow,
                                     const wf_distrust *distrust);

static inline const wf_audience *wf_audience_of(const wf_uniformity *uniformity, const wf_block *block) {
  return &uniformity->audiences[block->index];
}

// The outermost branch that controls the block and is below `level`, or null.
const wf_block *wf_divider_of(const wf_uniformity *uniformity, const wf_block *block, unsigned level);

#endif
