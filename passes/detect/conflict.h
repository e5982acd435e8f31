// Whether two touches of the same bytes are a hazard, and which.
#ifndef WF_DETECT_CONFLICT_H
#define WF_DETECT_CONFLICT_H

#include "detect/hazard.h"

enum { WF_REMEMBERED_PAIRS = 256 };

typedef struct wf_event_pair {
  const wf_event *first, *second;
  bool is_exhausted; // it can show nothing worse

  uint8_t warp_sightings[2]; // of a plain read and write by one warp; by whether the bytes were sourced
  uint8_t owners;            // whether one thread owns what each loaded index leads to
} wf_event_pair;

typedef struct wf_judge {
  wf_arena *arena;
  const wf_rules *rules;
  wf_trace *trace;
  wf_hazards *hazards;
  wf_event_pair pairs[WF_REMEMBERED_PAIRS];
  wf_map sightings; // how often two operations have shown a hazard
  uint64_t all_sightings;
  wf_map agreements; // how often two stores have met and agreed on a value from memory
} wf_judge;

typedef enum wf_relation {
  WF_SIDE_BY_SIDE, // stores of one value, or of one statement
  WF_DEALT_WITH,   // the pair is a known hazard, or is excused
  WF_ORDERED,
} wf_relation;
// `sourced` says that the bytes were written before either.
wf_relation wf_judge_pair(wf_judge *judge, wf_touch first, wf_touch second, bool sourced);
// For the threads of one touch against each other. `slots` is how many addresses a loaded index allows.
void wf_judge_crowd(wf_judge *judge, wf_touch touch, uint64_t slots);
void wf_judge_lifetime(const wf_judge *judge, const wf_event *event);

#endif
