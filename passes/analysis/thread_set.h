// Sets of a block's threads, and how widely a value is shared among them.
#ifndef WF_ANALYSIS_THREAD_SET_H
#define WF_ANALYSIS_THREAD_SET_H

#include "support/hardware.h"

#include <stdbool.h>
#include <stdint.h>

// A value of level n is the same in each aligned group of 2^n threads.
enum { WF_LEVEL_THREAD = 0, WF_LEVEL_WARP = 5, WF_LEVEL_BLOCK = 10, WF_LEVEL_CLUSTER = 11 };

typedef struct wf_thread_set {
  uint32_t lanes[WF_MAX_WARPS];
} wf_thread_set;

static inline bool wf_has_thread(const wf_thread_set *set, uint32_t thread) {
  return set->lanes[thread / WF_WARP_SIZE] >> thread % WF_WARP_SIZE & 1;
}

static inline void wf_add_thread(wf_thread_set *set, uint32_t thread) {
  set->lanes[thread / WF_WARP_SIZE] |= 1U << thread % WF_WARP_SIZE;
}

static inline void wf_remove_thread(wf_thread_set *set, uint32_t thread) {
  set->lanes[thread / WF_WARP_SIZE] &= ~(1U << thread % WF_WARP_SIZE);
}

static inline wf_thread_set wf_first_threads(uint32_t count) {
  wf_thread_set set = {0};
  for (uint32_t thread = 0; thread < count; ++thread) wf_add_thread(&set, thread);
  return set;
}

static inline wf_thread_set wf_union_of(const wf_thread_set *a, const wf_thread_set *b) {
  wf_thread_set set;
  for (unsigned i = 0; i < WF_MAX_WARPS; ++i) set.lanes[i] = a->lanes[i] | b->lanes[i];
  return set;
}

static inline wf_thread_set wf_intersection_of(const wf_thread_set *a, const wf_thread_set *b) {
  wf_thread_set set;
  for (unsigned i = 0; i < WF_MAX_WARPS; ++i) set.lanes[i] = a->lanes[i] & b->lanes[i];
  return set;
}

static inline bool wf_threads_meet(const wf_thread_set *a, const wf_thread_set *b) {
  uint32_t common = 0;
  for (unsigned i = 0; i < WF_MAX_WARPS; ++i) common |= a->lanes[i] & b->lanes[i];
  return common != 0;
}

static inline bool wf_has_threads(const wf_thread_set *set) { return wf_threads_meet(set, set); }

static inline bool wf_is_subset(const wf_thread_set *some, const wf_thread_set *all) {
  for (unsigned i = 0; i < WF_MAX_WARPS; ++i)
    if (some->lanes[i] & ~all->lanes[i]) return false;
  return true;
}

// The first member from `thread` on, or WF_MAX_BLOCK_THREADS.
static inline uint32_t wf_next_thread(const wf_thread_set *set, uint32_t thread) {
  while (thread < WF_MAX_BLOCK_THREADS) {
    uint32_t rest = set->lanes[thread / WF_WARP_SIZE] >> thread % WF_WARP_SIZE;
    if (rest) return thread + (uint32_t)__builtin_ctz(rest);
    thread += WF_WARP_SIZE - thread % WF_WARP_SIZE;
  }
  return thread;
}

#define WF_EACH_MEMBER(thread, set)                                                                          \
  for (uint32_t thread = wf_next_thread(set, 0); (thread) < WF_MAX_BLOCK_THREADS;                            \
       (thread) = wf_next_thread(set, (thread) + 1))

// Zero for an empty set.
static inline uint32_t wf_last_thread(const wf_thread_set *set) {
  uint32_t last = 0;
  WF_EACH_MEMBER (thread, set) last = thread;
  return last;
}

#endif
