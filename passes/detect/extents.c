#include "detect/extents.h"

#include "support/map.h"
#include "support/math.h"

enum { UNIT = 16 }; // copies are made of these

typedef enum unit_flag { STARTS_BUFFER = 1, WRITTEN = 2 } unit_flag;

typedef struct inference {
  wf_arena arena;
  uint8_t **units;    // by object id, of unit_flag
  uint64_t *by_op;    // the smallest room of any of its copies, or zero
  wf_map phase_bytes; // the sum of its copies' sizes
} inference;

static uint8_t *units_of(inference *self, const wf_object *object) {
  if (!self->units[object->id]) self->units[object->id] = wf_alloc(&self->arena, object->size / UNIT + 2);
  return self->units[object->id];
}

static void mark(inference *self, const wf_event *event) {
  uint8_t *units = units_of(self, event->object);
  bool starts = event->flags & (WF_EVENT_UNSIZED | WF_EVENT_MBARRIER);
  for (uint32_t i = 0; i < event->threads.count && (starts || event->flags & WF_EVENT_WRITES); ++i) {
    int64_t begin = WF_MAX(wf_offset_at(event, i), 0);
    int64_t end = starts
                      ? begin + 1
                      : wf_offset_at(event, i) + (int64_t)((event->rows - 1) * event->pitch + event->bytes);
    for (int64_t unit = begin / UNIT; unit * UNIT < WF_MIN(end, (int64_t)event->object->size); ++unit)
      units[unit] |= starts ? STARTS_BUFFER : WRITTEN;
  }
}

// A store sends what the kernel wrote, so it also ends where that does.
static uint64_t room_at(inference *self, const wf_event *event, int64_t offset) {
  const uint8_t *units = units_of(self, event->object);
  uint64_t first = (uint64_t)offset / UNIT, end = first + 1;
  bool follows_writes = !(event->flags & WF_EVENT_WRITES) && units[first] & WRITTEN;
  while (end * UNIT < event->object->size && !(units[end] & STARTS_BUFFER) &&
         (!follows_writes || units[end] & WRITTEN))
    ++end;
  uint64_t room = (end - first) * UNIT;
  bool expected = event->phase && event->phase->expected_bytes > 0;
  return expected ? WF_MIN(room, (uint64_t)event->phase->expected_bytes) : room;
}

// If a phase's copies add up to more than it expects, the one with the most room takes the difference.
static void trim_to_phases(inference *self, const wf_trace *trace) {
  wf_map largest = {0};
  WF_EACH (event, trace->events) {
    if (!(event->flags & WF_EVENT_UNSIZED) || !event->phase) continue;
    *wf_map_slot(&self->arena, &self->phase_bytes, (uintptr_t)event->phase) += self->by_op[event->op->id];
    const wf_event *known = wf_map_find(&largest, event->phase);
    if (!known || self->by_op[event->op->id] >= self->by_op[known->op->id])
      wf_map_link(&self->arena, &largest, event->phase, event);
  }
  WF_EACH (event, trace->events) {
    if (!(event->flags & WF_EVENT_UNSIZED)) continue;
    event->bytes = self->by_op[event->op->id];
    if (!event->phase || wf_map_find(&largest, event->phase) != event) continue;
    int64_t excess =
        (int64_t)wf_map_get(&self->phase_bytes, (uintptr_t)event->phase) - event->phase->expected_bytes;
    if (excess > 0 && (uint64_t)excess < event->bytes) event->bytes -= (uint64_t)excess;
  }
}

void wf_infer_extents(const wf_program *program, wf_trace *trace) {
  bool needed = false;
  WF_EACH (event, trace->events) needed |= (event->flags & WF_EVENT_UNSIZED) != 0;
  if (!needed) return;
  inference self = {0};
  self.units = WF_NEW_ARRAY(&self.arena, uint8_t *, program->objects.count);
  self.by_op = WF_NEW_ARRAY(&self.arena, uint64_t, program->ops.count);
  WF_EACH (event, trace->events) {
    if (event->object->space != WF_SPACE_SHARED) event->flags &= ~WF_EVENT_UNSIZED;
    if (event->object->space == WF_SPACE_SHARED) mark(&self, event);
  }
  // One instruction always moves the same box.
  WF_EACH (event, trace->events)
    for (uint32_t i = 0; event->flags & WF_EVENT_UNSIZED && i < event->threads.count; ++i) {
      uint64_t room = room_at(&self, event, wf_offset_at(event, i)), *known = &self.by_op[event->op->id];
      *known = *known ? WF_MIN(*known, room) : room;
    }
  trim_to_phases(&self, trace);
  wf_arena_free(&self.arena);
}
