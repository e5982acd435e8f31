// FastTrack's epochs: each grain keeps its last write, and one summary of the reads since.
//
//   s[t] += s[t + half];      the barrier filter sees a read and a write nearby, but each grain has one
//   thread
//
// It names no hazard. At the first doubt it leaves the whole area to the detector, so a correct kernel pays a
// few instructions for each access, and a faulty one hardly anything.
#include "detect/epochs.h"

#include "detect/ordering.h"
#include "support/map.h"
#include "support/math.h"

enum { MAX_GRAIN = 1024, MAX_GRAINS_OF_ACCESS = 32 };
// A table of grains has to be cleared, so a large one is made only for a run that has cost far more.
enum { FEW_GRAINS = 1 << 17, MAX_GRAINS = 1 << 21, STEPS_PER_GRAIN = 8 };

// Who made an access: a thread's id, or one of these.
enum { WARP = WF_MAX_BLOCKS * WF_MAX_BLOCK_THREADS /* plus its number */, ANYONE = UINT16_MAX };

typedef struct epoch {
  uint32_t over_at; // zero if there was no access
  uint16_t who;
} epoch;

typedef struct grain {
  epoch write, reads;
} grain;

typedef struct area_state {
  bool is_doubtful;
  grain *grains[WF_MAX_BLOCKS];
} area_state;

typedef struct checker {
  wf_arena arena;
  wf_trace *trace;
  const wf_areas *areas;
  area_state *states;
  wf_map distinct; // the patterns of stores in which no two threads meet

  // The access that is being checked.
  const wf_view *view;
  uint32_t thread, settled;
  bool heeds_order; // what orders plain accesses is enough for it

  // The least that a view knows of the lanes of a warp.
  const wf_view *asked_view;
  uint32_t asked_warp, known_of_warp;
} checker;

static uint32_t known_of_warp(checker *self, uint32_t warp) {
  if (self->view == self->asked_view && warp == self->asked_warp) return self->known_of_warp;
  uint32_t least = UINT32_MAX;
  for (uint32_t lane = 0; lane < WF_WARP_SIZE; ++lane)
    least = WF_MIN(least, wf_known_time(self->view, warp * WF_WARP_SIZE + lane));
  self->asked_view = self->view;
  self->asked_warp = warp;
  return self->known_of_warp = least;
}

static inline bool is_over(checker *self, epoch old) {
  if (!old.over_at || old.over_at < self->settled) return true;
  if (!self->heeds_order || old.who == ANYONE) return false;
  if (old.who == self->thread) return true;
  return (old.who < WARP ? wf_known_time(self->view, old.who) : known_of_warp(self, old.who - WARP)) >
         old.over_at;
}

static uint16_t warp_of(uint16_t who) { return who < WARP ? WARP + who / WF_WARP_SIZE : who; }

static epoch join_reads(const checker *self, epoch old, epoch added) {
  if (!old.over_at || old.over_at < self->settled) return added;
  const uint16_t who = old.who == added.who                     ? old.who
                       : warp_of(old.who) == warp_of(added.who) ? warp_of(old.who)
                                                                : ANYONE;
  return (epoch){WF_MAX(old.over_at, added.over_at), who};
}

static bool visit_grains(checker *self, grain *at, uint64_t count, epoch own, bool writes) {
  for (const grain *end = at + count; at < end; ++at) {
    if (!is_over(self, at->write) || (writes && !is_over(self, at->reads))) return false;
    if (writes)
      *at = (grain){.write = own};
    else
      at->reads = join_reads(self, at->reads, own);
  }
  return true;
}

static bool visit_threads(checker *self, const wf_event *event, const wf_outline *outline) {
  const wf_area *area = wf_area_of(self->areas, event->object);
  const int shift = __builtin_ctzll(area->bits | MAX_GRAIN);
  const int64_t size = (area->exact.high - area->exact.low) >> shift;
  const uint64_t count = event->bytes >> shift, pitch = event->pitch >> shift;
  const int64_t affordable = (int64_t)WF_MIN(self->trace->steps / STEPS_PER_GRAIN, MAX_GRAINS);
  if (size > WF_MAX(affordable, FEW_GRAINS) || count * event->rows > MAX_GRAINS_OF_ACCESS) return false;
  grain **grains = &self->states[area->index].grains[event->owner];
  if (!*grains) *grains = WF_NEW_ARRAY(&self->arena, grain, size);
  const int64_t origin = wf_start_in_area(self->areas, event->object) + event->origin - area->exact.low;
  const bool is_plain = wf_queue_of(event) == WF_QUEUES, writes = event->flags & WF_EVENT_WRITES;
  self->settled = outline->settled;
  self->heeds_order = wf_heeds_barriers(event);
  self->trace->steps += event->threads.count * count * event->rows;
  for (uint32_t i = 0; i < event->threads.count; ++i) {
    self->thread = event->threads.at[i];
    self->view = event->views[self->thread];
    const epoch own = {outline->over_at, is_plain ? (uint16_t)self->thread : ANYONE};
    grain *first = *grains + ((origin + event->offsets->at[i]) >> shift);
    for (uint64_t row = 0; row < event->rows; ++row)
      if (!visit_grains(self, first + row * pitch, count, own, writes)) return false;
  }
  return true;
}

static bool rises(const wf_event *event) {
  const int64_t *offsets = event->offsets->at;
  for (uint32_t i = 1; i < event->threads.count; ++i)
    if (offsets[i] - offsets[i - 1] < (int64_t)event->bytes) return false;
  return event->rows == 1;
}

static bool is_ordered(checker *self, const wf_event *event, const wf_outline *outline) {
  if (event->samples || event->object->space == WF_SPACE_TENSOR) return false;
  if (outline->has_neighbour) return visit_threads(self, event, outline);
  // Barriers order it with all other events, so its threads can meet only each other.
  if (event->flags & WF_EVENT_STRONG) return true;
  const uint64_t pattern =
      wf_mix2(wf_mix2((uintptr_t)event->offsets, event->bytes), event->pitch << 32 ^ event->rows) >> 1;
  uint64_t *is_distinct = wf_map_slot(&self->arena, &self->distinct, pattern);
  if (!*is_distinct) *is_distinct = rises(event) || visit_threads(self, event, outline);
  return *is_distinct;
}

void wf_clear_ordered_areas(wf_trace *trace, const wf_areas *areas, wf_outline *outlines) {
  checker self = {.trace = trace, .areas = areas};
  self.states = WF_NEW_ARRAY(&self.arena, area_state, areas->count);
  for (uint32_t i = 0; i < trace->events.count; ++i) {
    area_state *state = &self.states[wf_area_of(areas, trace->events.at[i].object)->index];
    if (outlines[i].matters && !state->is_doubtful)
      state->is_doubtful = !is_ordered(&self, &trace->events.at[i], &outlines[i]);
  }
  for (uint32_t i = 0; i < trace->events.count; ++i)
    outlines[i].matters &= self.states[wf_area_of(areas, trace->events.at[i].object)->index].is_doubtful;
  wf_arena_free(&self.arena);
}
