#include "detect/index_thinning.h"

#include "support/map.h"
#include "support/math.h"

enum {
  MAX_EVENT_RUNS = 1 << 16, // for all the threads of one event
  FULL_RUNS = 1 << 16,      // for one trace, after which events that repeat are abridged
  ABRIDGED_ROWS = 2,
};

uint64_t wf_pattern_of(const wf_event *event, const wf_outline *outline) {
  uint64_t key =
      wf_mix2(wf_mix2((uintptr_t)event->offsets, (uint64_t)event->origin), (uint64_t)outline->reach.high);
  return wf_mix2(wf_mix2(key, event->bytes << 32 | event->object->id), event->pitch << 32 ^ event->rows) >> 1;
}

// The events with one pattern.
typedef struct series {
  uint32_t count;
  wf_outline *last;
} series;

typedef WF_VEC(series *) series_list;

typedef struct abridger {
  wf_arena arena;
  wf_map series, seen_ops;
  series_list *open; // by area: those with a count
  uint64_t runs;
} abridger;

static void end_series(series_list *open) {
  WF_EACH (one, *open) {
    (*one)->last->is_abridged = false;
    (*one)->count = 0;
  }
  open->count = 0;
}

// The first, second, fourth and so on of a series get all their rows. Until loaded indices have cost very
// much, each operation has a series of its own.
static void add_to_series(abridger *self, series_list *open, const wf_event *event, wf_outline *outline) {
  uint64_t key = wf_mix2(wf_pattern_of(event, outline), wf_access_kind_of(event));
  uint64_t *slot = wf_map_slot(&self->arena, &self->series,
                               wf_mix2(key, self->runs > 8ULL * FULL_RUNS ? 0 : event->op->id) >> 1);
  if (!*slot) *slot = (uintptr_t)WF_NEW(&self->arena, series);
  series *one = (series *)(uintptr_t)*slot;
  if (!one->count) WF_PUSH(&self->arena, *open, one);
  outline->is_abridged = self->runs > FULL_RUNS && one->count & (one->count + 1);
  *one = (series){one->count + 1, outline};
  uint64_t reach = (uint64_t)WF_MAX(outline->reach.high - outline->reach.low, 0);
  uint64_t rows = WF_MIN(event->rows, reach / event->pitch + 1);
  if (!outline->is_abridged) self->runs += WF_MIN(rows * event->offsets->runs, MAX_EVENT_RUNS);
}

// An exact access that is made for the first time meets whole events on both sides.
void wf_abridge_events(const wf_trace *trace, const wf_areas *areas, wf_outline *outlines) {
  abridger self = {0};
  self.open = WF_NEW_ARRAY(&self.arena, series_list, areas->count);
  for (uint32_t i = 0; i < trace->events.count; ++i) {
    const wf_event *event = &trace->events.at[i];
    if (!outlines[i].matters) continue;
    series_list *open = &self.open[wf_area_of(areas, event->object)->index];
    if (event->samples)
      add_to_series(&self, open, event, &outlines[i]);
    else if (open->count && !(*wf_map_slot(&self.arena, &self.seen_ops, event->op->id))++)
      end_series(open);
  }
  for (uint32_t i = 0; i < areas->count; ++i) end_series(&self.open[i]);
  wf_arena_free(&self.arena);
}

// Where very many threads reach the same bytes, the first and the last stand for the rest on all but the
// nearest rows.
int64_t wf_rows_to_visit(const wf_event *event, const wf_outline *outline, uint32_t index, int64_t rows) {
  if (outline->is_abridged) return WF_MIN(rows, ABRIDGED_ROWS);
  int64_t offset = event->offsets->at[index];
  if (!event->samples || !offset || offset == event->offsets->at[event->threads.count - 1]) return rows;
  return WF_MIN(rows, MAX_EVENT_RUNS / event->offsets->runs + 1);
}
