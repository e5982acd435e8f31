// Where the events of a trace fall. An area is one object, or all the pooled ones.
#ifndef WF_DETECT_AREAS_H
#define WF_DETECT_AREAS_H

#include "machine/trace.h"

// The bytes from `low` up to, and not with, `high`.
typedef struct wf_range {
  int64_t low, high;
} wf_range;

typedef struct wf_area {
  uint32_t index;
  wf_range exact;         // what accesses with exact addresses cover, and all of a static object
  uint64_t bits;          // of all offsets and sizes
  WF_VEC(int64_t) arrays; // where the arrays of a dynamic object start
} wf_area;

typedef struct wf_areas {
  wf_area *at;
  uint32_t count;
  const uint64_t *pool_offsets;
} wf_areas;

// `pool_offsets`, by object id, lays shared objects over each other; it may be null.
wf_areas wf_measure_areas(wf_arena *arena, const wf_program *program, const wf_trace *trace,
                          const uint64_t *pool_offsets);
wf_area *wf_area_of(const wf_areas *areas, const wf_object *object);
// Where an object starts in its area.
int64_t wf_start_in_area(const wf_areas *areas, const wf_object *object);
// The bytes of its area that an event can reach. A loaded index with no stated range stays in its own array.
wf_range wf_range_in_area(const wf_areas *areas, const wf_event *event);

#endif
