#include "detect/detector.h"

#include "detect/conflict.h"
#include "detect/epochs.h"
#include "detect/extents.h"
#include "detect/index_thinning.h"
#include "detect/overlay.h"
#include "detect/shadow.h"
#include "support/math.h"

enum {
  MAX_SCAN = 2048,
  HURRY_STEPS = 2 << 20,
  HURRIED_SCAN = 16, // for a loaded index, after those steps
  MAX_LOOK_BACK = 12,
  REMEMBERED_TOUCHES = 64,
  MANY_HAZARDS = 256,
  NEAREST_PARTNERS = 4, // for each access, after those hazards
};

// A touch, in a list from the newest to the oldest. Index zero ends a list.
typedef struct entry {
  uint32_t event;
  uint16_t first, count;
  uint32_t next;
} entry;

// What came of comparing an earlier touch with the touch of this number.
typedef struct judgement {
  uint32_t number, event;
  uint16_t first;
  bool is_superseded;
} judgement;

typedef struct history {
  bool is_mixed[WF_ACCESS_KINDS]; // a newer entry may be over before an older one is
  bool has_unlisted_writes;
} history;

typedef struct detector {
  wf_judge judge;
  wf_arena arena;
  wf_areas areas;
  wf_shadow shadow;
  const wf_event *events;
  wf_outline *outlines;
  history *histories; // by area

  WF_VEC(entry) entries;
  uint64_t hurry_at; // in the trace's steps
  uint32_t unused;   // a list of entries
  judgement judgements[REMEMBERED_TOUCHES];

  // The touch that is being visited.
  wf_touch touch;
  uint32_t number, settled, max_scan;
  const history *past;
  const wf_block *guard;
  wf_access_kind kind;
  bool overwrites;
  // Of the earlier events that it races with: how many, and the oldest. Events before the horizon are
  // ignored.
  uint32_t partners, oldest_partner, horizon;
} detector;

static const wf_block *guard_of(const detector *self, const wf_event *event) {
  return self->judge.rules->slice->facts->guards[event->op->block->index];
}

static bool same_threads(const wf_event *event, const entry *old, wf_touch touch) {
  const uint16_t *a = event->threads.at + old->first, *b = touch.event->threads.at + touch.first;
  return old->count == touch.count && a[0] == b[0] && a[old->count - 1] == b[old->count - 1] &&
         (old->count <= 2 || (uint32_t)(a[old->count - 1] - a[0]) + 1 == old->count);
}

// A later access of the same kind by the same threads hides an earlier one: what orders it orders both.
static bool repeats(const detector *self, const entry *old) {
  const wf_event *a = &self->events[old->event], *b = self->touch.event;
  if (a->flags != b->flags || a->object != b->object || !same_threads(a, old, self->touch)) return false;
  return a->op == b->op || (wf_is_plain_access(a->op->code) && a->op->code == b->op->code &&
                            !a->samples == !b->samples && (!self->guard || self->guard == guard_of(self, a)));
}

// Whether all that could still meet an earlier touch meets this one too. Other inputs may skip a guarded
// store, and a store through a loaded index stands only for others of its kind.
static bool takes_over(const detector *self, const entry *old, wf_relation relation) {
  const wf_event *event = &self->events[old->event];
  if (self->guard && self->guard != guard_of(self, event)) return false;
  if (self->overwrites) return relation != WF_SIDE_BY_SIDE;
  return self->kind == WF_WRITE && event->samples && self->touch.event->samples &&
         !(self->touch.event->flags & WF_EVENT_FORCED) &&
         (relation == WF_ORDERED || (event->op == self->touch.event->op && repeats(self, old)));
}

// With every barrier missing, each access races with all before it. The nearest say where barriers go, and
// the check of those barriers sees whatever they leave.
static void note_partner(detector *self, uint32_t event) {
  if (event >= self->oldest_partner) return;
  self->oldest_partner = event;
  if (++self->partners >= NEAREST_PARTNERS && self->judge.hazards->list.count >= MANY_HAZARDS)
    self->horizon = event;
}

static bool is_superseded(detector *self, const wf_cell *at, const entry *old) {
  if (self->outlines[old->event].over_at < self->settled) return self->overwrites;
  judgement *known = &self->judgements[(old->event * 7 + old->first + old->first / 32) % REMEMBERED_TOUCHES];
  if (known->number == self->number && known->event == old->event && known->first == old->first)
    return known->is_superseded;
  const wf_event *event = &self->events[old->event];
  bool sourced = self->past->has_unlisted_writes || at->writes > (event->flags & WF_EVENT_WRITES ? 1U : 0U);
  const uint64_t sightings = self->judge.all_sightings;
  wf_relation relation =
      wf_judge_pair(&self->judge, (wf_touch){event, old->first, old->count}, self->touch, sourced);
  if (self->judge.all_sightings != sightings) note_partner(self, old->event);
  *known = (judgement){self->number, old->event, old->first, takes_over(self, old, relation)};
  return known->is_superseded;
}

static void drop(detector *self, uint32_t *link) {
  uint32_t index = *link;
  *link = self->entries.at[index].next;
  self->entries.at[index].next = self->unused;
  self->unused = index;
}

// Compares the touch with a list, and drops the entries that it supersedes.
static void scan(detector *self, wf_cell *at, wf_access_kind kind) {
  uint32_t *link = &at->heads[kind], scanned = 0;
  for (; *link && scanned < self->max_scan; ++scanned) {
    entry *old = &self->entries.at[*link];
    if (old->event < self->horizon) break;
    if (!self->overwrites && !self->past->is_mixed[kind] &&
        self->outlines[old->event].over_at < self->settled)
      break;
    if (is_superseded(self, at, old))
      drop(self, link);
    else
      link = &old->next;
  }
  self->judge.trace->steps += scanned;
}

// Drops a recent entry that the touch makes redundant. Of the touches that one loaded index allows, the first
// and the last stand for those between.
static void drop_hidden(detector *self, uint32_t *head) {
  uint32_t *link = head;
  const wf_event *event = self->touch.event;
  for (unsigned left = event->samples ? MAX_LOOK_BACK : 1; *link && left; --left) {
    entry *old = &self->entries.at[*link];
    bool between = event->samples && &self->events[old->event] == event && old->next &&
                   self->entries.at[old->next].event == old->event;
    if (between || ((link == head || self->events[old->event].op == event->op) && repeats(self, old))) {
      drop(self, link);
      return;
    }
    link = &old->next;
  }
}

static void visit_cell(detector *self, wf_cell *at) {
  wf_touch touch = self->touch;
  bool writes = touch.event->flags & WF_EVENT_WRITES;
  if (at->heads[WF_WRITE]) scan(self, at, WF_WRITE);
  if (at->heads[WF_READ] && writes) scan(self, at, WF_READ);
  if (at->heads[WF_STRONG_ACCESS] && self->kind != WF_STRONG_ACCESS) scan(self, at, WF_STRONG_ACCESS);
  uint32_t *head = &at->heads[self->kind];
  at->writes += writes;
  drop_hidden(self, head);
  if (!self->unused) {
    self->unused = self->entries.count;
    WF_PUSH(&self->arena, self->entries, (entry){0});
  }
  uint32_t index = self->unused;
  self->unused = self->entries.at[index].next;
  self->entries.at[index] =
      (entry){(uint32_t)(touch.event - self->events), (uint16_t)touch.first, (uint16_t)touch.count, *head};
  *head = index;
}

static void visit_cells(detector *self, wf_cells cells) {
  for (int64_t k = 0; k < cells.count; ++k) visit_cell(self, &cells.at[k]);
  self->judge.trace->steps += 4 + 4 * (uint64_t)cells.count;
}

// Returns how many addresses a loaded index allows.
static uint64_t visit_runs(detector *self, const wf_outline *outline) {
  const wf_event *event = self->touch.event;
  uint64_t slots = 0;
  wf_runs runs = wf_runs_of(&self->shadow, event, outline, self->touch.first, &slots);
  for (int64_t i = 0; i < runs.count; ++i)
    for (wf_range rest = wf_run_at(&runs, i); rest.low < rest.high;)
      visit_cells(self, wf_take_cells(&self->shadow, event, &rest));
  return slots;
}

static void visit_touch(detector *self, wf_touch touch, const wf_outline *outline,
                        const wf_cell_finder *finder) {
  const wf_event *event = touch.event;
  uint64_t slots = 1;
  self->touch = touch;
  ++self->number;
  if (finder->cells)
    visit_cells(self, wf_find_cells(finder, event->offsets->at[touch.first]));
  else
    slots = visit_runs(self, outline);
  if (touch.count > 1 && event->flags & WF_EVENT_WRITES)
    wf_judge_crowd(&self->judge, touch, !event->object->dynamic && event->object->size ? slots : event->rows);
}

static void visit_event(detector *self, const wf_event *event, const wf_outline *outline,
                        uint64_t max_steps) {
  history *past = &self->histories[wf_area_of(&self->areas, event->object)->index];
  past->has_unlisted_writes |= !outline->matters && event->flags & WF_EVENT_WRITES;
  if (!outline->matters) return;
  self->past = past;
  self->partners = self->horizon = 0;
  self->oldest_partner = UINT32_MAX;
  self->max_scan = event->samples && self->judge.trace->steps > self->hurry_at ? HURRIED_SCAN : MAX_SCAN;
  self->guard = guard_of(self, event);
  self->settled = outline->settled;
  self->kind = wf_access_kind_of(event);
  self->overwrites = self->kind == WF_WRITE && !event->samples && !(event->flags & WF_EVENT_FORCED) &&
                     event->op->code != WF_OP_TENSOR_FREE;
  past->is_mixed[self->kind] |= outline->over_at != event->time;
  const int64_t *offsets = event->offsets->at;
  const wf_cell_finder finder = wf_finder_for(&self->shadow, event);
  for (uint32_t first = 0, end = 0; first < event->threads.count && self->judge.trace->steps <= max_steps;
       first = end) {
    while (end < event->threads.count && offsets[end] == offsets[first]) ++end;
    visit_touch(self, (wf_touch){event, first, end - first}, outline, &finder);
  }
}

bool wf_detect_hazards(wf_arena *arena, const wf_rules *rules, wf_trace *trace, const uint64_t *pool_offsets,
                       uint64_t max_steps, wf_hazards *hazards) {
  const wf_program *program = rules->slice->facts->program;
  wf_infer_extents(program, trace);
  detector self = {.judge = {arena, rules, trace, hazards},
                   .events = trace->events.at,
                   .hurry_at = trace->steps + HURRY_STEPS};
  self.areas = wf_measure_areas(&self.arena, program, trace, pool_offsets);
  self.outlines = wf_sieve_events(&self.arena, trace, &self.areas);
  wf_clear_ordered_areas(trace, &self.areas, self.outlines);
  wf_abridge_events(trace, &self.areas, self.outlines);
  self.shadow = wf_cast_shadow(&self.arena, trace, &self.areas, self.outlines);
  self.histories = WF_NEW_ARRAY(&self.arena, history, self.areas.count);
  WF_PUSH(&self.arena, self.entries, (entry){0});
  for (uint32_t i = 0; i < trace->events.count && trace->steps <= max_steps; ++i) {
    visit_event(&self, &self.events[i], &self.outlines[i], max_steps);
    wf_judge_lifetime(&self.judge, &self.events[i]);
  }
  if (pool_offsets) wf_judge_overlays(&self.judge, pool_offsets, max_steps);
  wf_arena_free(&self.arena);
  return trace->steps <= max_steps;
}
