// Whether two touches of the same bytes are a hazard, and which.
#ifndef WF_ANALYSIS_CONFLICT_H
#define WF_ANALYSIS_CONFLICT_H

#include "analysis/hazard.h"

enum { WF_REMEMBERED_PAIRS = 256 };

typedef struct wf_event_pair {
  const wf_event *first, *second;
  bool is_exhausted; // it can show nothing worse
  uint8_t owners;    // whether one thread owns what each loaded index leads to
} wf_event_pair;

typedef struct wf_judge {
  wf_arena *arena;
  const wf_rules *rules;
  wf_trace *trace;
  wf_hazards *hazards;
  wf_event_pair pairs[WF_REMEMBERED_PAIRS];
} wf_judge;

// Returns whether the second touch supersedes the first: it does unless they are stores of one value.
// `sourced` says that the bytes were written before either.
bool wf_judge_pair(wf_judge *judge, wf_touch first, wf_touch second, bool sourced);
// For the threads of one touch against each other. `slots` is how many addresses a loaded index allows.
void wf_judge_crowd(const wf_judge *judge, wf_touch touch, uint64_t slots);
void wf_judge_lifetime(const wf_judge *judge, const wf_event *event);

#endif
