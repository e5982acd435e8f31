// What a thread knows: for each other thread, the time of its latest release that has reached this one.
// Views never change, so all the threads that pass a barrier together share one.
#ifndef WF_MACHINE_VECTOR_CLOCK_H
#define WF_MACHINE_VECTOR_CLOCK_H

#include "machine/launch.h"

typedef struct wf_view {
  const uint32_t *times; // by thread; null for none
  // A warp barrier teaches nothing about other warps, so it only fills in these.
  const uint32_t *lane_times;
  uint32_t warp;
  uint32_t settled; // all that the thread's own block did before this time is known
  uint32_t made_at; // it knows of nothing from this time on
} wf_view;

// Collects releases, for a barrier, an mbarrier phase or a flag.
typedef struct wf_channel {
  uint32_t *times; // by thread; null while nothing was released
  const uint32_t *last_merged, *last_merged_lanes;
} wf_channel;

static inline uint32_t wf_known_time(const wf_view *view, uint32_t thread) {
  if (!view) return 0;
  uint32_t time = view->times ? view->times[thread] : 0;
  uint32_t lane_time =
      view->lane_times && thread / WF_WARP_SIZE == view->warp ? view->lane_times[thread % WF_WARP_SIZE] : 0;
  return time > lane_time ? time : lane_time;
}

// `width` is the number of thread ids.
void wf_release(wf_arena *arena, uint32_t width, wf_channel *channel, const wf_view *view, uint32_t thread,
                uint32_t time);
wf_view *wf_acquire(wf_arena *arena, uint32_t width, const wf_view *view, const wf_channel *channel);
// The view of lanes of one warp that have met. `views` and `times` are by thread.
wf_view *wf_meet_in_warp(wf_arena *arena, uint32_t width, const wf_view *const *views, const uint32_t *times,
                         uint32_t warp, uint32_t lanes);

#endif
