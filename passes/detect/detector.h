// The one hazard engine, for shared, global, cluster and tensor memory. It replays a trace over a shadow of
// memory, in which each cell remembers who has touched it since it was last overwritten.
#ifndef WF_DETECT_DETECTOR_H
#define WF_DETECT_DETECTOR_H

#include "detect/areas.h"
#include "detect/hazard.h"

// `pool_offsets`, by object id, lays shared objects over each other; it may be null. Returns false if the
// trace's steps pass `max_steps`.
bool wf_detect_hazards(wf_arena *arena, const wf_rules *rules, wf_trace *trace, const uint64_t *pool_offsets,
                       uint64_t max_steps, wf_hazards *hazards);

#endif
