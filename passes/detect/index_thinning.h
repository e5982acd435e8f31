// Which slots of a loaded index are tried. All of them are, until that grows costly.
#ifndef WF_DETECT_INDEX_THINNING_H
#define WF_DETECT_INDEX_THINNING_H

#include "detect/barrier_filter.h"

// The same for events that reach the same bytes in the same way, as those of a loop mostly do.
uint64_t wf_pattern_of(const wf_event *event, const wf_outline *outline);
// Sets `is_abridged` in the outlines.
void wf_abridge_events(const wf_trace *trace, const wf_areas *areas, wf_outline *outlines);
// How many of its `rows` are tried for the thread at `index`.
int64_t wf_rows_to_visit(const wf_event *event, const wf_outline *outline, uint32_t index, int64_t rows);

#endif
