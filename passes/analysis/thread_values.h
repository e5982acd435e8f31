// The values of an operation in all of a block's threads, where those follow from the thread index.
#ifndef WF_ANALYSIS_THREAD_VALUES_H
#define WF_ANALYSIS_THREAD_VALUES_H

#include "analysis/uniformity.h"

static inline uint32_t wf_thread_count(const wf_uniformity *uniformity) {
  return wf_volume(uniformity->block);
}

// Room for the patterns of every operation, which are worked out when asked for.
struct wf_pattern *wf_new_patterns(wf_arena *arena, const wf_facts *facts);

// The value for each thread, if it is a function of the thread index alone; otherwise null.
const uint64_t *wf_values_by_thread(const wf_uniformity *uniformity, const wf_op *op);

// The level that evaluation over all thread ids proves, or WF_LEVEL_THREAD.
unsigned wf_evaluated_level(const wf_uniformity *uniformity, const wf_op *op);

#endif
