// Proves what can be proved in the shapes that were sampled, and aims launches at the pairs that stay open.
#ifndef WF_SAMPLE_AIM_H
#define WF_SAMPLE_AIM_H

#include "sample/survey.h"

typedef struct wf_aim {
  bool is_proved;                // no race in shared memory, in any of the shapes
  const char *obstacle;          // why not, unless it is for `open`
  const wf_op *open[2];          // the first pair that was not proved
  WF_VEC(wf_launch) launches;    // that no earlier aim gave
  WF_VEC(wf_launch) guarded;     // whose pair is under a test of data, to be forced open
  WF_VEC(const wf_loop *) loops; // that hold both accesses of an open pair
} wf_aim;

// For the survey's shapes from `first` on, in the program as it is now.
wf_aim wf_take_aim(wf_survey *survey, uint32_t first);

#endif
