#include "detect/areas.h"

#include "support/math.h"

enum { UNTOUCHED_REACH = 1 << 14 };

static bool is_pooled(const wf_areas *areas, const wf_object *object) {
  return areas->pool_offsets && areas->pool_offsets[object->id] != WF_NOT_POOLED;
}

wf_area *wf_area_of(const wf_areas *areas, const wf_object *object) {
  return &areas->at[is_pooled(areas, object) ? areas->count - 1 : object->id];
}

int64_t wf_start_in_area(const wf_areas *areas, const wf_object *object) {
  return is_pooled(areas, object) ? (int64_t)areas->pool_offsets[object->id] : 0;
}

static wf_range span_of(const wf_areas *areas, const wf_event *event) {
  int64_t origin = wf_start_in_area(areas, event->object) + event->origin;
  return (wf_range){origin + event->offsets->low,
                    origin + event->offsets->high +
                        (int64_t)((event->rows - 1) * event->pitch + event->bytes)};
}

static void measure(wf_arena *arena, const wf_areas *areas, const wf_event *event) {
  const wf_object *object = event->object;
  wf_area *area = wf_area_of(areas, object);
  wf_range span = span_of(areas, event), *exact = &area->exact;
  int64_t base = wf_start_in_area(areas, object);
  area->bits |= event->bytes | event->pitch | (uint64_t)base | object->size | (uint64_t)event->origin |
                event->offsets->bits;
  if (!event->samples) *exact = (wf_range){WF_MIN(exact->low, span.low), WF_MAX(exact->high, span.high)};
  if (object->size && !object->dynamic) exact->high = WF_MAX(exact->high, base + (int64_t)object->size);
  if (event->samples && object->dynamic)
    exact->high = WF_MAX(exact->high, event->array + (int64_t)event->bytes);
  bool known = !event->array;
  WF_EACH (start, area->arrays) known |= *start == event->array;
  if (!known) WF_PUSH(arena, area->arrays, event->array);
}

wf_areas wf_measure_areas(wf_arena *arena, const wf_program *program, const wf_trace *trace,
                          const uint64_t *pool_offsets) {
  uint32_t count = program->objects.count + 1;
  wf_areas areas = {WF_NEW_ARRAY(arena, wf_area, count), count, pool_offsets};
  for (uint32_t i = 0; i < count; ++i) areas.at[i].index = i;
  WF_EACH (event, trace->events) measure(arena, &areas, event);
  return areas;
}

wf_range wf_range_in_area(const wf_areas *areas, const wf_event *event) {
  const wf_object *object = event->object;
  const wf_area *area = wf_area_of(areas, object);
  bool global = object->space == WF_SPACE_GLOBAL;
  int64_t base = wf_start_in_area(areas, object), low = global ? area->exact.low : base;
  int64_t high = object->size && !object->dynamic ? base + (int64_t)object->size : area->exact.high;
  if (event->samples && global && high - low > (int64_t)UNTOUCHED_REACH << 6) {
    low = WF_MAX(low, event->origin);
    high = WF_MIN(high, low + UNTOUCHED_REACH);
  }
  WF_EACH (start, area->arrays)
    if (event->samples && !(event->flags & WF_EVENT_STATED) && *start > event->array &&
        *start > event->origin + (int64_t)event->pitch * WF_WARP_SIZE)
      high = WF_MIN(high, *start);
  wf_range span = span_of(areas, event);
  return (wf_range){WF_MAX(low, span.low), WF_MIN(high, span.high)};
}
