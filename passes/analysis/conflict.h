// Whether two touches of the same bytes are a hazard, and which.
#ifndef WF_ANALYSIS_CONFLICT_H
#define WF_ANALYSIS_CONFLICT_H

#include "analysis/hazard.h"

typedef struct wf_judge {
  wf_arena *arena;
  const wf_rules *rules;
  wf_trace *trace;
  wf_hazards *hazards;
} wf_judge;

// Returns whether the second touch supersedes the first: it does unless they are stores of one value.
// `sourced` says that the bytes were written before either.
bool wf_judge_pair(const wf_judge *judge, wf_touch first, wf_touch second, bool sourced);
// For the threads of one touch against each other. `slots` is how many addresses a loaded index allows.
void wf_judge_crowd(const wf_judge *judge, wf_touch touch, uint64_t slots);
void wf_judge_lifetime(const wf_judge *judge, const wf_event *event);

#endif
