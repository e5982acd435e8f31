// Sets aside the areas in which a quick pass finds every pair of accesses ordered.
#ifndef WF_DETECT_EPOCHS_H
#define WF_DETECT_EPOCHS_H

#include "detect/barrier_filter.h"

// Afterwards no event of such an area matters.
void wf_clear_ordered_areas(wf_trace *trace, const wf_areas *areas, wf_outline *outlines);

#endif
