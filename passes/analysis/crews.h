// Which threads of a cluster can come to an operation, as far as their indices and their blocks' ranks
// decide.
#ifndef WF_ANALYSIS_CREWS_H
#define WF_ANALYSIS_CREWS_H

#include "analysis/uniformity.h"

// Threads, by their blocks' ranks.
typedef struct wf_crew {
  wf_thread_set in[WF_MAX_BLOCKS];
} wf_crew;

typedef struct wf_crews {
  wf_arena *arena;
  const wf_uniformity *uniformity;
  unsigned cluster[3];
  uint32_t ranks, threads;
  wf_crew *of_blocks;      // by block index
  const uint64_t **values; // by op id
  bool *tried;
} wf_crews;

const wf_crews *wf_find_crews(wf_arena *arena, const wf_uniformity *uniformity, const unsigned cluster[3]);

// A value that each thread has for life, at rank * `threads` + thread; null for any other.
const uint64_t *wf_lifelong_values(const wf_crews *crews, const wf_op *op);
// The members of `crew` in which a lifelong value is `wanted`.
wf_crew wf_members_with(const wf_crews *crews, const wf_crew *crew, const uint64_t *values, uint64_t wanted);
wf_crew wf_crew_of(const wf_crews *crews, const wf_op *op);

static inline bool wf_crews_meet(const wf_crew *a, const wf_crew *b) {
  for (unsigned rank = 0; rank < WF_MAX_BLOCKS; ++rank)
    if (wf_threads_meet(&a->in[rank], &b->in[rank])) return true;
  return false;
}

static inline bool wf_has_members(const wf_crew *crew) { return wf_crews_meet(crew, crew); }
static inline bool wf_is_same_crew(const wf_crew *a, const wf_crew *b) {
  return memcmp(a, b, sizeof *a) == 0;
}

// The threads that are members in any block.
static inline wf_thread_set wf_threads_of(const wf_crew *crew) {
  wf_thread_set all = {0};
  for (unsigned rank = 0; rank < WF_MAX_BLOCKS; ++rank) all = wf_union_of(&all, &crew->in[rank]);
  return all;
}

#endif
