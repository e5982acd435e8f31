// Chooses the launches that a kernel is checked under, and gathers their hazards. The launches are samples,
// picked so that every path with an access or a barrier on it is taken.
#ifndef WF_SAMPLE_SURVEY_H
#define WF_SAMPLE_SURVEY_H

#include "detect/detector.h"
#include "machine/run.h"
#include "sample/hints.h"

// What a launch's hazards are trusted for.
typedef enum wf_purpose {
  WF_PURPOSE_MAIN,
  WF_PURPOSE_PATHS,  // other inputs, for other paths
  WF_PURPOSE_GLOBAL, // confirms global conflicts whose addresses depend on arguments
  WF_PURPOSE_GRID,   // two neighbouring blocks
} wf_purpose;

typedef struct wf_sample {
  const wf_launch *launch;
  wf_purpose purpose;
  bool has_hazards;
  bool leads;      // it showed something about the hazards that no earlier sample had
  uint32_t nudges; // in the kernel as written
} wf_sample;

typedef WF_VEC(wf_fault) wf_faults;

typedef struct wf_survey {
  wf_arena *arena;
  wf_slice *slice;
  wf_rules rules;
  wf_hints hints;
  unsigned limits[3]; // of the block, as the search for the main launch left them
  wf_coverage coverage;
  WF_VEC(wf_sample) samples;  // the first is the main one
  const wf_trace *main_trace; // kept for the banks, unless it is very long or has no shared memory; else null
  WF_VEC(const wf_launch *) shapes; // one launch for each block that is checked
  wf_map aimed;                     // the inputs that have been aimed with
  wf_pairs certain;                 // pairs of accesses that race in a block of one warp too
  const wf_launch *lucky;           // the latest in which a few stores may have agreed by accident, or null
  bool *rehearsed;                  // by op id; see wf_is_rehearsed
  uint64_t steps;
  const uint64_t *pool_offsets; // see wf_detect_hazards

  wf_hazards hazards; // of the kernel as written
  wf_faults faults;   // misuses, which are warnings
  wf_faults doubts;   // what could not be checked
  wf_object_set unchecked;
  const char *unproved; // why the latest proof failed, or null
  bool failed;          // there is no main launch; `doubts` says why
  bool is_proved;       // as written
  bool has_whole_run;
  bool broken_assumptions; // by the main launch; others then may break them too
  bool wants_all_samples;
  bool shape_is_narrowed; // by a collision, so larger blocks are unchecked
} wf_survey;

enum {
  WF_MAX_TRIPS = 4100,          // that a launch can be asked to run a loop for
  WF_MAX_RUN_STEPS = 200000000, // for one launch
  WF_MAX_STEPS = 1000000000,    // for one kernel, with the checks of its repairs
};

wf_survey *wf_survey_kernel(wf_arena *arena, wf_slice *slice, bool strict);
// Adds the samples of shared memory that a proof made needless, since a new layout may give them a use.
void wf_complete_survey(wf_survey *survey);

// Whether a new run of the sample comes to its end, and needs no nudge unless the kernel as written did.
static inline bool wf_still_ends(const wf_sample *sample, const wf_trace *trace) {
  return trace->ending == WF_END_DONE && (!trace->nudges || sample->nudges);
}

// Whether a sample ran this wait, signal or copy, and cut short no loop that holds one.
static inline bool wf_is_rehearsed(const wf_survey *survey, const wf_op *op) {
  return survey->rehearsed[op->id];
}

#endif
