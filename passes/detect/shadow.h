// The cells that stand for memory. On the chip, a cell is a run of bytes in which no access starts or ends,
// so that a copy of a whole tile costs no more for a small flag beside it. Global memory has even cells, in
// pages.
#ifndef WF_DETECT_SHADOW_H
#define WF_DETECT_SHADOW_H

#include "detect/barrier_filter.h"
#include "support/map.h"

typedef struct wf_cell {
  uint32_t heads[WF_ACCESS_KINDS]; // of the detector's lists
  uint32_t writes;                 // how many events have written it
} wf_cell;

typedef struct wf_shadow {
  wf_arena *arena;
  const wf_areas *areas;
  struct wf_partition *partitions; // by area
  wf_map pages;
  uint64_t last_key;
  wf_cell *last_page;
} wf_shadow;

// The runs of bytes that one thread of an event touches: `count` of them, `pitch` apart and cut to `limits`.
typedef struct wf_runs {
  int64_t begin, bytes, pitch, count;
  wf_range limits;
} wf_runs;

typedef struct wf_cells {
  wf_cell *at;
  int64_t count;
} wf_cells;

// With cells for the events that matter.
wf_shadow wf_cast_shadow(wf_arena *arena, const wf_trace *trace, const wf_areas *areas,
                         const wf_outline *outlines);
// For the thread at `index`. `*slots` is how many addresses that allows, if its index is a loaded one.
wf_runs wf_runs_of(const wf_shadow *shadow, const wf_event *event, const wf_outline *outline, uint32_t index,
                   uint64_t *slots);
wf_range wf_run_at(const wf_runs *runs, int64_t index);
// The first cells of `*span`, which loses their bytes.
wf_cells wf_take_cells(wf_shadow *shadow, const wf_event *event, wf_range *span);

// A short cut for the usual event, in which each thread touches one exact run of bytes on the chip.
typedef struct wf_cell_finder {
  wf_cell *cells;        // null for any other event
  const uint32_t *ranks; // from the first thread's first grain
  unsigned shift;
  int64_t grains; // of one thread
} wf_cell_finder;

wf_cell_finder wf_finder_for(wf_shadow *shadow, const wf_event *event);

// `offset` is a thread's, relative to the first one.
static inline wf_cells wf_find_cells(const wf_cell_finder *finder, int64_t offset) {
  const uint32_t *ranks = finder->ranks + (offset >> finder->shift);
  return (wf_cells){finder->cells + ranks[0], ranks[finder->grains] - ranks[0]};
}

#endif
