// Hazards between objects that are laid over each other. An overlap must be safe for every input, so an
// access whose bytes depend on the launch counts as touching all of its object. The shadow memory checks the
// others.
#ifndef WF_DETECT_OVERLAY_H
#define WF_DETECT_OVERLAY_H

#include "detect/conflict.h"

// `pool_offsets` is as for wf_detect_hazards.
void wf_judge_overlays(wf_judge *judge, const uint64_t *pool_offsets, uint64_t max_steps);

#endif
