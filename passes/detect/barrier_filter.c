#include "detect/barrier_filter.h"

#include "detect/ordering.h"
#include "support/math.h"

enum { BUCKETS = 128 }; // that each area is cut into

// For each kind of access to some bytes, the time that is worst for an event which it conflicts with.
typedef struct bucket {
  uint32_t worst[WF_ACCESS_KINDS];
} bucket;

static bool is_local(const wf_trace *trace, const wf_event *event) {
  return event->owner == event->threads.at[0] / trace->stride && event->object->space != WF_SPACE_TENSOR;
}

static bool has_same_observers(const wf_event *a, const wf_event *b) {
  return a->views == b->views && a->threads.at == b->threads.at && a->threads.count == b->threads.count;
}

static uint32_t known_to_all(const wf_event *event) {
  uint32_t settled = UINT32_MAX;
  for (uint32_t i = 0; i < event->threads.count && settled; ++i) {
    const wf_view *view = event->views[event->threads.at[i]];
    settled = WF_MIN(settled, view ? view->settled : 0);
  }
  return settled;
}

static void outline_events(const wf_trace *trace, const wf_areas *areas, wf_outline *outlines) {
  uint32_t known = 0;
  for (uint32_t i = 0; i < trace->events.count; ++i) {
    const wf_event *event = &trace->events.at[i];
    if (!i || !has_same_observers(event - 1, event)) known = known_to_all(event);
    // No barrier orders a non-coherent load, or the async proxy after the generic one.
    bool local = is_local(trace, event), heeds = !(event->op->flags & (WF_NON_COHERENT | WF_ASYNC_PROXY));
    outlines[i] = (wf_outline){.reach = wf_range_in_area(areas, event),
                               .over_at = local ? wf_time_over(trace, event) : UINT32_MAX,
                               .settled = local && heeds ? known : 0,
                               .matters = event->flags & WF_EVENT_WRITES &&
                                          !(event->flags & WF_EVENT_STRONG && event->samples)};
  }
}

// Compares each event with those before it, or with those after it. Times are negated for the second, so that
// the largest is the worst both ways.
static void sweep(const wf_trace *trace, const wf_areas *areas, wf_outline *outlines, bool backwards) {
  wf_arena arena = {0};
  bucket **buckets = WF_NEW_ARRAY(&arena, bucket *, areas->count);
  for (uint32_t n = 0; n < trace->events.count; ++n) {
    uint32_t i = backwards ? trace->events.count - 1 - n : n;
    wf_outline *outline = &outlines[i];
    if (outline->reach.low >= outline->reach.high) continue;
    const wf_area *area = wf_area_of(areas, trace->events.at[i].object);
    if (!buckets[area->index]) buckets[area->index] = WF_NEW_ARRAY(&arena, bucket, BUCKETS);
    wf_access_kind kind = wf_access_kind_of(&trace->events.at[i]);
    uint32_t own = backwards ? ~outline->settled : outline->over_at;
    uint32_t limit = backwards ? ~outline->over_at : outline->settled, worst = 0;
    int64_t low = area->exact.low;
    int shift = 64 - __builtin_clzll((uint64_t)(area->exact.high - low) / BUCKETS | 1);
    for (int64_t k = (outline->reach.low - low) >> shift; k <= (outline->reach.high - 1 - low) >> shift;
         ++k) {
      uint32_t *times = buckets[area->index][k].worst;
      worst = WF_MAX(worst, WF_MAX(times[WF_WRITE], times[kind == WF_READ ? WF_STRONG_ACCESS : WF_READ]));
      times[kind] = WF_MAX(times[kind], own);
    }
    outline->matters |= worst && worst >= limit;
  }
  wf_arena_free(&arena);
}

wf_outline *wf_sieve_events(wf_arena *arena, const wf_trace *trace, const wf_areas *areas) {
  wf_outline *outlines = WF_NEW_ARRAY(arena, wf_outline, trace->events.count);
  outline_events(trace, areas, outlines);
  sweep(trace, areas, outlines, false);
  sweep(trace, areas, outlines, true);
  return outlines;
}
