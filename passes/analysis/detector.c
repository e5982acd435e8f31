#include "analysis/detector.h"

#include "analysis/conflict.h"
#include "analysis/extents.h"
#include "analysis/overlay.h"
#include "support/math.h"

enum { PAGE_CELLS = 8, MAX_GRAIN = 1024, UNTOUCHED_REACH = 1 << 14, MAX_SCAN = 2048 };

typedef enum list_kind { WRITERS, READERS, STRONG, LISTS } list_kind;

// A touch, in a list from the newest to the oldest. Index zero ends a list.
typedef struct entry {
  const wf_event *event;
  uint16_t first, count;
  uint32_t next;
} entry;

typedef struct cell {
  uint32_t heads[LISTS];
  uint32_t writes; // how many events have written it
} cell;

// One object, or all the pooled ones.
typedef struct area {
  unsigned shift;    // a cell covers 1 << shift bytes
  uint64_t bits;     // of all offsets and sizes
  int64_t low, high; // what accesses with exact addresses cover
  bool is_mixed;     // it has asynchronous accesses, or those of another block
  cell *cells[WF_MAX_BLOCKS];
  WF_VEC(int64_t) arrays; // where the arrays of a dynamic object start
} area;

typedef struct detector {
  wf_judge judge;
  wf_arena arena;
  const uint64_t *pool_offsets;
  area *areas; // by object id, then the pool
  uint32_t object_count;
  wf_map pages; // of global memory
  uint64_t last_key;
  cell *last_page;
  WF_VEC(entry) entries;
  entry judged[LISTS]; // the last that the current touch was compared with
  bool superseded[LISTS];
  uint32_t settled; // the current touch is ordered after the plain accesses of its block before this time
} detector;

static bool is_pooled(const detector *self, const wf_object *object) {
  return self->pool_offsets && self->pool_offsets[object->id] != WF_NOT_POOLED;
}

static area *area_of(const detector *self, const wf_object *object) {
  return &self->areas[is_pooled(self, object) ? self->object_count : object->id];
}

static int64_t base_of(const detector *self, const wf_object *object) {
  return is_pooled(self, object) ? (int64_t)self->pool_offsets[object->id] : 0;
}

static void measure(detector *self, const wf_event *event) {
  area *place = area_of(self, event->object);
  int64_t base = base_of(self, event->object),
          reach = (int64_t)((event->rows - 1) * event->pitch + event->bytes);
  place->bits |= event->bytes | event->pitch | (uint64_t)base | event->object->size;
  for (uint32_t i = 0; i < event->threads.count; ++i) {
    place->bits |= (uint64_t)event->offsets[i];
    if (event->samples) continue;
    place->low = WF_MIN(place->low, base + event->offsets[i]);
    place->high = WF_MAX(place->high, base + event->offsets[i] + reach);
  }
  if (event->object->size && !event->object->dynamic)
    place->high = WF_MAX(place->high, base + (int64_t)event->object->size);
  if (event->samples)
    place->high = WF_MAX(place->high, event->object->dynamic ? event->array + (int64_t)event->bytes : 0);
  place->is_mixed |=
      wf_queue_of(event) != WF_QUEUES || event->owner != event->threads.at[0] / self->judge.trace->stride;
  bool known = !event->array;
  WF_EACH (start, place->arrays) known |= *start == event->array;
  if (!known) WF_PUSH(&self->arena, place->arrays, event->array);
}

static cell *cell_at(detector *self, const wf_event *event, area *place, int64_t index) {
  if (event->object->space != WF_SPACE_GLOBAL) {
    cell **cells = &place->cells[event->owner];
    if (!*cells) *cells = WF_NEW_ARRAY(&self->arena, cell, (place->high >> place->shift) + 1);
    return &(*cells)[index];
  }
  uint64_t key = (uint64_t)event->object->id << WF_OBJECT_SHIFT |
                 ((uint64_t)index / PAGE_CELLS & wf_low_mask(WF_OBJECT_SHIFT));
  if (!self->last_page || key != self->last_key) {
    uint64_t *page = wf_map_slot(&self->arena, &self->pages, key);
    if (!*page) *page = (uintptr_t)WF_NEW_ARRAY(&self->arena, cell, PAGE_CELLS);
    self->last_key = key;
    self->last_page = (cell *)(uintptr_t)*page;
  }
  return &self->last_page[(uint64_t)index % PAGE_CELLS];
}

static bool same_threads(const entry *old, wf_touch touch) {
  const uint16_t *a = old->event->threads.at + old->first, *b = touch.event->threads.at + touch.first;
  return old->count == touch.count && a[0] == b[0] && a[old->count - 1] == b[old->count - 1] &&
         (old->count <= 2 || (uint32_t)(a[old->count - 1] - a[0]) + 1 == old->count);
}

// Compares the touch with a list, and drops the entries that it supersedes if it `overwrites`.
static void scan(detector *self, cell *at, list_kind kind, wf_touch touch, bool overwrites) {
  uint32_t *link = &at->heads[kind];
  for (uint32_t scanned = 0; *link && scanned < MAX_SCAN; ++scanned) {
    entry *old = &self->entries.at[*link], *last = &self->judged[kind];
    if (old->event->time < self->settled) {
      if (overwrites) *link = 0;
      return;
    }
    if (old->event != last->event || old->first != last->first) {
      bool sourced = at->writes > (old->event->flags & WF_EVENT_WRITES ? 1U : 0U);
      self->superseded[kind] =
          wf_judge_pair(&self->judge, (wf_touch){old->event, old->first, old->count}, touch, sourced);
      *last = *old;
    }
    if (overwrites && self->superseded[kind])
      *link = old->next;
    else
      link = &old->next;
    ++self->judge.trace->steps;
  }
}

// A later access of the same kind by the same threads hides an earlier one: what orders it orders both.
static bool hides(wf_touch touch, const entry *old) {
  const wf_event *a = old->event, *b = touch.event;
  if (a->flags != b->flags || a->object != b->object || !same_threads(old, touch)) return false;
  return a->op == b->op ||
         (wf_is_plain_access(a->op->code) && a->op->code == b->op->code && !a->samples == !b->samples);
}

static void visit_cell(detector *self, cell *at, wf_touch touch) {
  const wf_event *event = touch.event;
  bool writes = event->flags & WF_EVENT_WRITES, strong = event->flags & WF_EVENT_STRONG;
  bool overwrites = writes && !strong && !event->samples && !(event->flags & WF_EVENT_FORCED) &&
                    event->op->code != WF_OP_TENSOR_FREE;
  scan(self, at, WRITERS, touch, overwrites);
  if (writes) scan(self, at, READERS, touch, overwrites);
  if (!strong) scan(self, at, STRONG, touch, overwrites);
  uint32_t *head = &at->heads[strong ? STRONG : writes ? WRITERS : READERS];
  entry added = {event, (uint16_t)touch.first, (uint16_t)touch.count, *head};
  at->writes += writes;
  if (*head && hides(touch, &self->entries.at[*head])) {
    added.next = self->entries.at[*head].next;
    self->entries.at[*head] = added;
    return;
  }
  WF_PUSH(&self->arena, self->entries, added);
  *head = self->entries.count - 1;
}

// The bytes of its area that an event can reach. A loaded index stays in its own array.
static void find_limits(const detector *self, const wf_event *event, const area *place, int64_t *low,
                        int64_t *high) {
  const wf_object *object = event->object;
  bool global = object->space == WF_SPACE_GLOBAL;
  *low = global ? place->low : base_of(self, object);
  *high = object->size && !object->dynamic ? base_of(self, object) + (int64_t)object->size : place->high;
  if (!event->samples) return;
  if (global && *high - *low > (int64_t)UNTOUCHED_REACH << 6)
    *high = WF_MIN(*high, (*low = WF_MAX(*low, event->offsets[0])) + UNTOUCHED_REACH);
  WF_EACH (start, place->arrays)
    if (*start > event->array && *start > event->offsets[0] + (int64_t)event->pitch * WF_WARP_SIZE)
      *high = WF_MIN(*high, *start);
}

// A barrier settles everything only where all accesses are plain ones of one block.
static uint32_t settled_time(wf_touch touch, const area *place) {
  if (place->is_mixed || touch.event->op->flags & WF_NON_COHERENT) return 0;
  uint32_t settled = UINT32_MAX;
  for (uint32_t i = 0; i < touch.count; ++i) {
    const wf_view *view = touch.event->views[touch.event->threads.at[touch.first + i]];
    settled = WF_MIN(settled, view ? view->settled : 0);
  }
  return settled;
}

static void visit_touch(detector *self, wf_touch touch, area *place, int64_t low, int64_t high) {
  const wf_event *event = touch.event;
  int64_t begin = base_of(self, event->object) + event->offsets[touch.first];
  int64_t bytes = (int64_t)event->bytes, pitch = (int64_t)event->pitch;
  uint64_t row = pitch && begin < low ? (uint64_t)((low - begin) / pitch) : 0, slots = 0;
  memset(self->judged, 0, sizeof self->judged);
  self->settled = settled_time(touch, place);
  for (; row < event->rows && begin + (int64_t)row * pitch < high; ++row, ++slots) {
    int64_t from = WF_MAX(begin + (int64_t)row * pitch, low),
            to = WF_MIN(begin + (int64_t)row * pitch + bytes, high);
    for (int64_t index = from >> place->shift; index < to >> place->shift; ++index)
      visit_cell(self, cell_at(self, event, place, index), touch);
    self->judge.trace->steps += 2 + (uint64_t)(WF_MAX(to - from, 0) >> place->shift);
  }
  bool has_own_size = !event->object->dynamic && event->object->size;
  wf_judge_crowd(&self->judge, touch, has_own_size ? slots : event->rows);
}

static void visit_event(detector *self, const wf_event *event) {
  area *place = area_of(self, event->object);
  int64_t low = 0, high = 0;
  find_limits(self, event, place, &low, &high);
  for (uint32_t first = 0, end = 0; first < event->threads.count; first = end) {
    while (end < event->threads.count && event->offsets[end] == event->offsets[first]) ++end;
    visit_touch(self, (wf_touch){event, first, end - first}, place, low, high);
  }
}

bool wf_detect_hazards(wf_arena *arena, const wf_rules *rules, wf_trace *trace, const uint64_t *pool_offsets,
                       uint64_t max_steps, wf_hazards *hazards) {
  const wf_program *program = rules->slice->facts->program;
  wf_infer_extents(program, trace);
  detector self = {.judge = {arena, rules, trace, hazards},
                   .pool_offsets = pool_offsets,
                   .object_count = program->objects.count};
  self.areas = WF_NEW_ARRAY(&self.arena, area, self.object_count + 1);
  WF_PUSH(&self.arena, self.entries, (entry){0});
  WF_EACH (event, trace->events) measure(&self, event);
  for (uint32_t i = 0; i <= self.object_count; ++i)
    self.areas[i].shift = (unsigned)__builtin_ctzll(self.areas[i].bits | MAX_GRAIN);
  WF_EACH (event, trace->events) {
    if (trace->steps > max_steps) break;
    visit_event(&self, event);
    wf_judge_lifetime(&self.judge, event);
  }
  if (pool_offsets) wf_judge_overlays(&self.judge, pool_offsets, max_steps);
  wf_arena_free(&self.arena);
  return trace->steps <= max_steps;
}
