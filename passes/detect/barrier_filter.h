// What block barriers settle for whole events. In a correct kernel most reads have a barrier between them and
// every write nearby, and need no look at their single threads and bytes.
#ifndef WF_DETECT_BARRIER_FILTER_H
#define WF_DETECT_BARRIER_FILTER_H

#include "detect/areas.h"

// Event A is ordered before event B if A's `over_at` is less than B's `settled`.
typedef struct wf_outline {
  wf_range reach;
  uint32_t over_at, settled;
  bool has_neighbour; // no barrier separates it from some event nearby that it could conflict with
  bool matters;       // it may be half of a hazard
  bool is_abridged;   // its loaded index is tried on the nearest rows only
} wf_outline;

// No barrier orders a non-coherent load, or the async proxy after the generic one.
static inline bool wf_heeds_barriers(const wf_event *event) {
  return !(event->op->flags & (WF_NON_COHERENT | WF_ASYNC_PROXY));
}

// By event.
wf_outline *wf_sieve_events(wf_arena *arena, const wf_trace *trace, const wf_areas *areas);

#endif
