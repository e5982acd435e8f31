// The threads that branches on the thread index send to each block.
#ifndef WF_ANALYSIS_AUDIENCES_H
#define WF_ANALYSIS_AUDIENCES_H

#include "analysis/uniformity.h"

// Fills in `threads`, `exact` and `role_level` of each audience, once the levels are known.
void wf_find_audiences(const wf_uniformity *uniformity);

#endif
