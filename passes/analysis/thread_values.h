// The values of an operation in all of a block's threads, where those follow from the thread index.
#ifndef WF_ANALYSIS_THREAD_VALUES_H
#define WF_ANALYSIS_THREAD_VALUES_H

#include "analysis/uniformity.h"

static inline uint32_t wf_thread_count(const wf_uniformity *uniformity) {
  return wf_volume(uniformity->block);
}

// Each value is worked out when it is first asked for.
struct wf_thread_values *wf_new_thread_values(wf_arena *arena, const wf_facts *facts);

// The value for each thread, if it is a function of the thread index alone; otherwise null.
const uint64_t *wf_values_by_thread(const wf_uniformity *uniformity, const wf_op *op);

// The level that evaluation over all thread ids proves, or WF_LEVEL_THREAD.
unsigned wf_evaluated_level(const wf_uniformity *uniformity, const wf_op *op);

#endif
