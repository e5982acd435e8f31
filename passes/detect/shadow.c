#include "detect/shadow.h"

#include "detect/index_thinning.h"
#include "support/math.h"

enum {
  PAGE_CELLS = 8,
  MAX_GRAIN = 1024,

};

typedef struct wf_partition {
  unsigned shift;  // every access is made of grains of 1 << shift bytes
  uint32_t *ranks; // by grain: the cell that holds it
  wf_cell *cells[WF_MAX_BLOCKS];
} partition;

static int64_t grains_of(const wf_area *area, const partition *cut) { return area->exact.high >> cut->shift; }

wf_range wf_run_at(const wf_runs *runs, int64_t index) {
  int64_t begin = runs->begin + index * runs->pitch;
  return (wf_range){WF_MAX(begin, runs->limits.low), WF_MIN(begin + runs->bytes, runs->limits.high)};
}

wf_runs wf_runs_of(const wf_shadow *shadow, const wf_event *event, const wf_outline *outline, uint32_t index,
                   uint64_t *slots) {
  wf_range reach = outline->reach;
  wf_runs runs = {wf_start_in_area(shadow->areas, event->object) + wf_offset_at(event, index),
                  (int64_t)event->bytes, (int64_t)event->pitch, 1, reach};
  *slots = 1;
  if (event->rows == 1 || !runs.pitch) return runs;
  int64_t first = WF_MAX(reach.low - runs.begin, 0) / runs.pitch;
  int64_t end = WF_MIN((int64_t)event->rows, (reach.high - runs.begin + runs.pitch - 1) / runs.pitch);
  *slots = (uint64_t)WF_MAX(end - first, 0);
  runs.begin += first * runs.pitch;
  runs.count = wf_rows_to_visit(event, outline, index, (int64_t)*slots);
  if (runs.pitch > runs.bytes || !runs.count) return runs;
  runs.bytes += (runs.count - 1) * runs.pitch;
  runs.count = 1;
  return runs;
}

// Such an event lies inside its object, or it would not have been recorded.
static bool is_one_exact_run(const wf_event *event) {
  return event->object->space == WF_SPACE_SHARED && event->rows == 1 && !event->samples &&
         !(event->op->flags & WF_TENSOR_MAP);
}

static void mark_edges(wf_shadow *shadow, const wf_event *event, const wf_outline *outline) {
  const wf_area *area = wf_area_of(shadow->areas, event->object);
  partition *cut = &shadow->partitions[area->index];
  if (!cut->ranks) cut->ranks = WF_NEW_ARRAY(shadow->arena, uint32_t, grains_of(area, cut) + 1);
  if (is_one_exact_run(event)) {
    uint32_t *ranks =
        cut->ranks + ((wf_start_in_area(shadow->areas, event->object) + event->origin) >> cut->shift);
    const int64_t grains = (int64_t)event->bytes >> cut->shift;
    for (uint32_t i = 0; i < event->threads.count; ++i) {
      const int64_t first = event->offsets->at[i] >> cut->shift;
      ranks[first] = ranks[first + grains] = 1;
    }
    return;
  }
  for (uint32_t i = 0; i < event->threads.count; ++i) {
    if (i && event->offsets->at[i] == event->offsets->at[i - 1]) continue;
    uint64_t slots = 0;
    wf_runs runs = wf_runs_of(shadow, event, outline, i, &slots);
    for (int64_t k = 0; k < runs.count; ++k) {
      wf_range run = wf_run_at(&runs, k);
      if (run.low < run.high) cut->ranks[run.low >> cut->shift] = cut->ranks[run.high >> cut->shift] = 1;
    }
  }
}

wf_shadow wf_cast_shadow(wf_arena *arena, const wf_trace *trace, const wf_areas *areas,
                         const wf_outline *outlines) {

  wf_shadow shadow = {arena, areas, WF_NEW_ARRAY(arena, partition, areas->count), {0}, 0, NULL};
  for (uint32_t i = 0; i < areas->count; ++i)
    shadow.partitions[i].shift = (unsigned)__builtin_ctzll(areas->at[i].bits | MAX_GRAIN);
  wf_map seen = {0};
  for (uint32_t i = 0; i < trace->events.count; ++i) {
    const wf_event *event = &trace->events.at[i];
    if (outlines[i].matters && event->object->space != WF_SPACE_GLOBAL &&
        !(*wf_map_slot(arena, &seen, wf_pattern_of(event, &outlines[i]) ^ outlines[i].is_abridged))++)
      mark_edges(&shadow, event, &outlines[i]);
  }
  for (uint32_t i = 0; i < areas->count; ++i) {
    uint32_t *ranks = shadow.partitions[i].ranks;
    for (int64_t k = 1; ranks && k <= grains_of(&areas->at[i], &shadow.partitions[i]); ++k)
      ranks[k] += ranks[k - 1];
  }
  return shadow;
}

static wf_cells take_global_cells(wf_shadow *shadow, const wf_object *object, unsigned shift,
                                  wf_range *span) {
  uint64_t index = (uint64_t)(span->low >> shift);
  uint64_t key =
      (uint64_t)object->id << WF_OBJECT_SHIFT | (index / PAGE_CELLS & wf_low_mask(WF_OBJECT_SHIFT));
  if (!shadow->last_page || key != shadow->last_key) {
    uint64_t *page = wf_map_slot(shadow->arena, &shadow->pages, key);
    if (!*page) *page = (uintptr_t)WF_NEW_ARRAY(shadow->arena, wf_cell, PAGE_CELLS);
    shadow->last_key = key;
    shadow->last_page = (wf_cell *)(uintptr_t)*page;
  }
  int64_t count = WF_MIN((int64_t)(PAGE_CELLS - index % PAGE_CELLS), (span->high >> shift) - (int64_t)index);
  span->low = count ? span->low + (count << shift) : span->high;
  return (wf_cells){shadow->last_page + index % PAGE_CELLS, count};
}

static wf_cell *cells_on_chip(wf_shadow *shadow, const wf_area *area, uint32_t owner) {
  partition *cut = &shadow->partitions[area->index];
  wf_cell **cells = &cut->cells[owner];
  if (!*cells) *cells = WF_NEW_ARRAY(shadow->arena, wf_cell, cut->ranks[grains_of(area, cut)] + 1);
  return *cells;
}

wf_cell_finder wf_finder_for(wf_shadow *shadow, const wf_event *event) {
  if (!is_one_exact_run(event)) return (wf_cell_finder){0};
  const wf_area *area = wf_area_of(shadow->areas, event->object);
  const partition *cut = &shadow->partitions[area->index];
  const int64_t origin = wf_start_in_area(shadow->areas, event->object) + event->origin;
  return (wf_cell_finder){cells_on_chip(shadow, area, event->owner), cut->ranks + (origin >> cut->shift),
                          cut->shift, (int64_t)event->bytes >> cut->shift};
}

wf_cells wf_take_cells(wf_shadow *shadow, const wf_event *event, wf_range *span) {
  const wf_area *area = wf_area_of(shadow->areas, event->object);
  partition *cut = &shadow->partitions[area->index];
  if (event->object->space == WF_SPACE_GLOBAL)
    return take_global_cells(shadow, event->object, cut->shift, span);
  uint32_t first = cut->ranks[span->low >> cut->shift], end = cut->ranks[span->high >> cut->shift];
  span->low = span->high;
  return (wf_cells){cells_on_chip(shadow, area, event->owner) + first, end - first};
}
