#include "detect/barrier_filter.h"

#include "detect/ordering.h"
#include "support/math.h"
#include "support/vectorise.h"

enum { BUCKETS = 128 }; // that each area is cut into

// For each kind of access to each bucket, the time that is worst for an event which it conflicts with.
typedef struct area_buckets {
  uint32_t worst[WF_ACCESS_KINDS][BUCKETS];
} area_buckets;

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
    bool local = is_local(trace, event), heeds = wf_heeds_barriers(event);
    outlines[i] = (wf_outline){.reach = wf_range_in_area(areas, event),
                               .over_at = local ? wf_time_over(trace, event) : UINT32_MAX,
                               .settled = local && heeds ? known : 0,
                               .matters = event->flags & WF_EVENT_WRITES &&
                                          !(event->flags & WF_EVENT_STRONG && event->samples)};
  }
}

// Enters an event's time in its buckets, and returns the worst that it finds there.
WF_VECTORISED static uint32_t visit_buckets(area_buckets *all, wf_access_kind kind, size_t first, size_t end,
                                            uint32_t own) {
  uint32_t worst = 0, *times = all->worst[kind];
  for (wf_access_kind other = 0; other < WF_ACCESS_KINDS; ++other) {
    if (other == kind && kind != WF_WRITE) continue;
    for (size_t k = first; k < end; ++k) worst = WF_MAX(worst, all->worst[other][k]);
  }
  for (size_t k = first; k < end; ++k) times[k] = WF_MAX(times[k], own);
  return worst;
}

// Compares each event with those before it, or with those after it. Times are negated for the second, so that
// the largest is the worst both ways.
static void sweep(const wf_trace *trace, const wf_areas *areas, wf_outline *outlines, bool backwards) {
  wf_arena arena = {0};
  area_buckets **buckets = WF_NEW_ARRAY(&arena, area_buckets *, areas->count);
  for (uint32_t n = 0; n < trace->events.count; ++n) {
    uint32_t i = backwards ? trace->events.count - 1 - n : n;
    wf_outline *outline = &outlines[i];
    if (outline->reach.low >= outline->reach.high) continue;
    const wf_area *area = wf_area_of(areas, trace->events.at[i].object);
    if (!buckets[area->index]) buckets[area->index] = WF_NEW(&arena, area_buckets);
    wf_access_kind kind = wf_access_kind_of(&trace->events.at[i]);
    uint32_t own = backwards ? ~outline->settled : outline->over_at;
    uint32_t limit = backwards ? ~outline->over_at : outline->settled;
    int64_t low = area->exact.low;
    int shift = 64 - __builtin_clzll((uint64_t)(area->exact.high - low) / BUCKETS | 1);
    uint32_t worst = visit_buckets(buckets[area->index], kind, (size_t)(outline->reach.low - low) >> shift,
                                   ((size_t)(outline->reach.high - 1 - low) >> shift) + 1, own);
    outline->has_neighbour |= worst && worst >= limit;
    outline->matters |= outline->has_neighbour;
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
