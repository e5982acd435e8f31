// An integer for each thread of a block. Vectors that differ by a constant share their lanes, and equal lanes
// are one pointer, so `threadIdx.x + k` costs nothing for each further k.
#ifndef WF_ANALYSIS_AFFINE_VECTOR_H
#define WF_ANALYSIS_AFFINE_VECTOR_H

#include "analysis/affine/interval.h"
#include "analysis/thread_set.h"
#include "support/map.h"

typedef struct wf_lanes {
  uint32_t id;
  uint8_t level;
  int64_t low, high;
  uint64_t divisor; // of all of them
  int64_t at[];     // the first is zero
} wf_lanes;

typedef struct wf_vector {
  const wf_lanes *lanes; // null if all threads have the constant
  int64_t constant;
} wf_vector;

// Owns the vectors and unknowns of one block size. It starts zeroed, apart from its first two members.
typedef struct wf_domain {
  wf_arena *arena;
  uint32_t threads;
  uint32_t next_id;
  uint64_t steps;
  wf_map lanes, results; // by content, and by the operation that gave them
} wf_domain;

static inline int64_t wf_lane(wf_vector vector, uint32_t thread) {
  return vector.constant + (vector.lanes ? vector.lanes->at[thread] : 0);
}
static inline int64_t wf_least_lane(wf_vector v) { return v.constant + (v.lanes ? v.lanes->low : 0); }
static inline int64_t wf_greatest_lane(wf_vector v) { return v.constant + (v.lanes ? v.lanes->high : 0); }
static inline uint64_t wf_vector_key(wf_vector v) {
  return (uint64_t)v.constant * 0x9E3779B97F4A7C15ULL + (v.lanes ? v.lanes->id * 0xD6E8FEB86659FD93ULL : 0);
}

wf_vector wf_vector_of(wf_domain *domain, const int64_t *values);
// a + scale * b, which must not overflow.
wf_vector wf_add_vectors(wf_domain *domain, wf_vector a, int64_t scale, wf_vector b);
// Rounds down. The divisor is positive.
wf_vector wf_divide_vector(wf_domain *domain, wf_vector vector, int64_t divisor);

#endif
