#include "machine/vector_clock.h"

#include "support/math.h"
#include "support/vectorise.h"

WF_VECTORISED static void merge(uint32_t *restrict into, const uint32_t *restrict from, uint32_t count) {
  for (uint32_t i = 0; from && i < count; ++i) into[i] = WF_MAX(into[i], from[i]);
}

void wf_release(wf_arena *arena, uint32_t width, wf_channel *channel, const wf_view *view, uint32_t thread,
                uint32_t time) {
  if (!channel->times) channel->times = WF_NEW_ARRAY(arena, uint32_t, width);
  if (view && view->times != channel->last_merged)
    merge(channel->times, channel->last_merged = view->times, width);
  if (view && view->lane_times != channel->last_merged_lanes)
    merge(channel->times + (size_t)view->warp * WF_WARP_SIZE, channel->last_merged_lanes = view->lane_times,
          WF_WARP_SIZE);
  channel->times[thread] = WF_MAX(channel->times[thread], time);
}

wf_view *wf_acquire(wf_arena *arena, uint32_t width, const wf_view *view, const wf_channel *channel) {
  wf_view *result = WF_NEW(arena, wf_view);
  uint32_t *times = wf_copy(arena, channel->times, width * sizeof *times);
  if (view) {
    *result = *view;
    merge(times, view->times, width);
  }
  result->times = times;
  return result;
}

wf_view *wf_meet_in_warp(wf_arena *arena, uint32_t width, const wf_view *const *views, const uint32_t *times,
                         uint32_t warp, uint32_t lanes) {
  wf_view *result = WF_NEW(arena, wf_view);
  uint32_t *lane_times = WF_NEW_ARRAY(arena, uint32_t, WF_WARP_SIZE), *own_times = NULL;
  const wf_view *previous = NULL;
  for (; lanes; lanes &= lanes - 1) {
    uint32_t lane = (uint32_t)__builtin_ctz(lanes), thread = warp * WF_WARP_SIZE + lane;
    const wf_view *view = views[thread];
    lane_times[lane] = times[thread];
    if (!view || view == previous) continue;
    previous = view;
    result->settled = WF_MAX(result->settled, view->settled);
    merge(lane_times, view->lane_times, WF_WARP_SIZE);
    if (!result->times) result->times = view->times;
    if (!view->times || view->times == result->times) continue;
    if (!own_times) result->times = own_times = wf_copy(arena, result->times, width * sizeof *own_times);
    merge(own_times, view->times, width);
  }
  result->lane_times = lane_times;
  result->warp = warp;
  return result;
}
