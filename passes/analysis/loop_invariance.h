// Finds the loops whose counters decide no checked address, so that a few iterations show all that many
// would.
#ifndef WF_ANALYSIS_LOOP_INVARIANCE_H
#define WF_ANALYSIS_LOOP_INVARIANCE_H

#include "analysis/slice.h"

void wf_find_steady_loops(wf_slice *slice);

#endif
