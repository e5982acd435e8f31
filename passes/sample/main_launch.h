// Finds one launch that the kernel could really get: a block that its arrays have room for and its barriers
// count on, a cluster that its ranks fit, and inputs under which its pipelines run to their end.
#ifndef WF_SAMPLE_MAIN_LAUNCH_H
#define WF_SAMPLE_MAIN_LAUNCH_H

#include "sample/survey.h"

// Returns the trace of the last launch tried, in `scratch`, with its untriaged hazards. Unless that ended
// with WF_END_DONE there is no such launch.
wf_trace *wf_find_main_launch(wf_survey *survey, const wf_known_launch *known, wf_arena *scratch,
                              wf_hazards *hazards);

#endif
