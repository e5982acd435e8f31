// Runs a program's slice for all the threads of a launch. Threads move in the order of the source's plain
// reading, so every value is the one that the repaired kernel computes.
#ifndef WF_MACHINE_RUN_H
#define WF_MACHINE_RUN_H

#include "analysis/slice.h"
#include "machine/trace.h"

// A path that some launch should take.
typedef struct wf_goal {
  bool wanted, reached;
  bool is_popular; // a fair share of a group took it
  uint8_t attempts;
  const wf_launch *base; // in which the wish was made, or last tried
  wf_setting wish;       // a change that would lead there; `op` is null for none
} wf_goal;

typedef struct wf_coverage {
  wf_goal *blocks;    // by block index
  wf_goal *skips;     // by loop id: leaving the loop at once
  wf_goal *repeats;   // by loop id: an access in a second iteration
  wf_goal **choices;  // by op id: for a select that arguments decide, each of its two ways; else null
  wf_goal assumption; // meeting the one that ended the run
  bool *was_cut;      // by loop id
  bool *accessed;     // by op id: some thread's access was in bounds
} wf_coverage;

// `coverage` may be null. The run ends once it has taken `max_steps`, a step being one operation of one
// thread.
wf_trace *wf_run(wf_arena *arena, const wf_slice *slice, const wf_launch *launch, wf_coverage *coverage,
                 uint64_t max_steps);

#endif
