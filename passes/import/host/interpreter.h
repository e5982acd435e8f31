// Follows one host function, and those that it calls, to their launches.
#ifndef WF_IMPORT_HOST_INTERPRETER_H
#define WF_IMPORT_HOST_INTERPRETER_H

#include "import/host/sightings.h"

// What all the runs of a file have found. It lives in the sightings' arena.
typedef struct wf_host_survey {
  wf_sightings sightings;
  wf_map reached, escaped; // sets of functions
  uint64_t steps;
  bool is_partial; // some launch may be missing, of any kernel
} wf_host_survey;

// Runs `function` with arguments that may be anything. With `is_doubtful`, all values count as unknown.
void wf_follow_host_function(wf_host_survey *survey, const wf_host_function *function, bool is_doubtful);

#endif
