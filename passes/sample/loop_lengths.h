// Looks for inputs under which each pipelined loop ends by itself, and yet goes round often enough for its
// ring to wrap.
#ifndef WF_SAMPLE_LOOP_LENGTHS_H
#define WF_SAMPLE_LOOP_LENGTHS_H

#include "sample/survey.h"

enum { WF_MAX_BISECTIONS = 4 };

// A zeroed one starts a search.
typedef struct wf_length_search {
  const wf_loop *loop; // that was shortened last, while its new length is unchecked
  const wf_launch *too_long, *too_short;
  uint32_t wanted; // iterations
  unsigned bisections, shortenings;
} wf_length_search;

// The launch with the inputs of the trace's overlong loop scaled down, or null if it has none to scale.
wf_launch *wf_shorten_loop(const wf_survey *survey, const wf_trace *trace);
// For a run that came to its end or to an overlong loop. Returns whether `launch` has changed.
bool wf_adjust_lengths(const wf_survey *survey, wf_length_search *search, const wf_trace *trace,
                       wf_launch *launch);

#endif
