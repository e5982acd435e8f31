// Turns an operation's addresses into events.
#include "machine/overruns.h"

enum { MAX_GLOBAL_ROWS = 1 << 14 };
static const int64_t MAX_SPAN = 1LL << WF_OBJECT_SHIFT;

typedef struct pointer_info {
  const wf_object *only; // the one object that it can point into, or null
  wf_address_form form;
} pointer_info;

static const wf_object *only_object(const wf_machine *m, const wf_op *pointer) {
  const wf_object_set *objects = wf_pointees(m->facts, pointer);
  const wf_object *first = wf_set_next(objects, &m->program->objects, 0);
  return first && !wf_set_next(objects, &m->program->objects, first->id + 1) ? first : NULL;
}

static wf_location locate_in(const wf_machine *m, const wf_object *object, uint64_t address,
                             uint32_t thread) {
  wf_location at = {object, m->blocks > 1 ? thread / m->stride : 0, 0};
  if (!object) return at;
  at.offset = (int64_t)(address - object->base);
  if (object->space == WF_SPACE_GLOBAL) at.owner = 0;
  if (object->space == WF_SPACE_TENSOR)
    at = (wf_location){object, (uint32_t)(at.offset >> 32), (uint32_t)at.offset};
  uint32_t rank = (uint32_t)address >> WF_RANK_SHIFT;
  if (object->space == WF_SPACE_SHARED && m->launch->clustered && rank < m->blocks)
    at = (wf_location){object, rank, at.offset - ((int64_t)rank << WF_RANK_SHIFT)};
  return at;
}

wf_location wf_locate(const wf_machine *m, const wf_op *pointer, uint64_t address, uint32_t thread) {
  const wf_object_set *allowed = wf_pointees(m->facts, pointer);
  const wf_object *object = wf_object_at(&m->program->objects, address);
  if (object && !wf_set_has(allowed, object) && !wf_set_is_empty(allowed)) object = NULL;
  return locate_in(m, object, address, thread);
}

static const pointer_info *info_of(wf_machine *m, const wf_op *op, const wf_op *pointer) {
  uint64_t *slot = wf_map_slot(m->arena, &m->forms, (uint64_t)op->id << 32 | pointer->id);
  if (!*slot) {
    pointer_info *info = WF_NEW(m->arena, pointer_info);
    *info = (pointer_info){only_object(m, pointer), wf_decompose_address(m->arena, m->facts, op, pointer)};
    *slot = (uintptr_t)info;
  }
  return (const pointer_info *)(uintptr_t)*slot;
}

static bool is_inside(wf_location at, uint64_t bytes) {
  if (!at.object) return false;
  if (!at.object->size)
    return at.object->space == WF_SPACE_GLOBAL && llabs(at.offset / 2) >> (WF_OBJECT_SHIFT - 3) == 0;
  return at.offset >= 0 && (uint64_t)at.offset + bytes <= at.object->size;
}

typedef struct recording {
  wf_machine *m;
  const wf_op *op;
  const wf_request *request;
  const pointer_info *info;
  wf_spread loaded;
  wf_threads kept; // the threads so far, with their offsets, values and samples
  uint64_t *offsets, *values;
  int64_t *samples;
  wf_overruns overruns;
} recording;

static bool is_strong(const wf_machine *m, const wf_op *op, uint32_t flags) {
  return flags & WF_EVENT_STRONG ||
         (wf_is_plain_access(op->code) && wf_has_part(m->slice, op, WF_PART_SIGNALS));
}

static void open_event(recording *self, wf_location at, uint64_t bytes, uint32_t thread) {
  wf_machine *m = self->m;
  const wf_request *request = self->request;
  if (!m->frozen_views)
    m->frozen_views = wf_copy(m->arena, (const void *)m->views, m->width * sizeof(const wf_view *));
  uint32_t first = self->kept.count;
  bool forced = m->launch->forced_blocks && m->launch->forced_blocks[self->op->block->index];
  wf_event event = {.op = self->op,
                    .address = request->pointer,
                    .time = wf_now(m),
                    .flags = request->flags | (forced ? WF_EVENT_FORCED : 0) |
                             (self->samples && self->loaded.is_stated ? WF_EVENT_STATED : 0) |
                             (is_strong(m, self->op, request->flags) ? WF_EVENT_STRONG : 0),
                    .object = at.object,
                    .owner = at.owner,
                    .threads = {self->kept.at ? self->kept.at + first : NULL, 0},
                    .origin = at.offset,
                    .values = self->values ? self->values + first : NULL,
                    .samples = self->samples ? self->samples + first : NULL,
                    .bytes = bytes,
                    .rows = self->samples ? self->loaded.rows : WF_MAX(request->rows, 1),
                    .pitch = self->samples ? self->loaded.pitch : request->pitch,
                    .views = m->frozen_views,
                    .phase = request->phase};
  const wf_op *array = at.object->dynamic ? self->info->form.array : NULL;
  if (array) {
    event.array =
        locate_in(m, at.object, WF_SHARED_WINDOW + (uint32_t)wf_get(m, array, thread), thread).offset;
    event.array_moves = wf_depends(m->facts, array) & (WF_ON_ARGUMENT | WF_ON_DATA);
  }
  WF_PUSH(m->arena, m->trace->events, event);
  if (!m->coverage || self->op->id >= m->facts->count) return;
  m->coverage->accessed[self->op->id] = true;
  for (const wf_iteration *at = m->moment.iteration; at; at = at->outer)
    m->coverage->repeats[at->loop->id].reached |= at->count > 0;
}

static void close_event(const recording *self) {
  if (!self->kept.count) return;
  wf_event *last = &WF_LAST(self->m->trace->events);
  uint32_t count = last->threads.count;
  last->offsets = wf_share_offsets(self->m, self->offsets + self->kept.count - count, count);
}

static bool continues_event(const recording *self, wf_location at, uint64_t bytes, uint32_t thread) {
  if (!self->kept.count) return false;
  const wf_event *last = &WF_LAST(self->m->trace->events);
  return last->object == at.object && last->owner == at.owner && last->bytes == bytes &&
         (self->m->blocks == 1 || last->threads.at[0] / self->m->stride == thread / self->m->stride);
}

static wf_location locate_thread(const recording *self, uint64_t address, uint32_t thread) {
  const wf_object *only = self->info->only;
  if (self->samples) address = wf_lowest_address(self->m, &self->loaded, address, thread);
  // Loaded terms may have wrapped in 32-bit arithmetic, which leaves the low half of the offset right.
  if (self->samples && only) address = only->base + (uint64_t)wf_signed(address - only->base, 32);
  return only ? locate_in(self->m, only, address, thread)
              : wf_locate(self->m, self->request->pointer, address, thread);
}

static void record_thread(recording *self, uint64_t address, uint32_t thread) {
  wf_machine *m = self->m;
  const wf_request *request = self->request;
  uint64_t bytes =
      WF_MIN(wf_get_or(m, request->size, thread, request->bytes), WF_MAX_ACCESS_BYTES) + self->loaded.slack;
  wf_threads alone = {&(uint16_t){(uint16_t)thread}, 1};
  wf_location at = locate_thread(self, address, thread);
  bool inside = self->samples ? at.object != NULL : is_inside(at, bytes);
  bool shared = at.object && at.object->space == WF_SPACE_SHARED;
  if (m->launch->stops_at_overrun && shared && request->pointer)
    wf_blame_block(m, &self->overruns, at, inside, alone);
  if (!inside || !bytes || wf_has_wild_subscript(m, &self->info->form, &self->loaded, alone) ||
      !wf_set_has(&m->slice->checked, at.object))
    return;
  if (self->samples && !shared && !at.object->scratch && self->loaded.rows > MAX_GLOBAL_ROWS) return;
  if (!continues_event(self, at, bytes, thread)) {
    close_event(self);
    open_event(self, at, bytes, thread);
  }
  uint32_t index = self->kept.count++;
  self->kept.at[index] = (uint16_t)thread;
  self->offsets[index] = (uint64_t)at.offset;
  if (self->samples) self->samples[index] = (int64_t)address;
  if (self->values) self->values[index] = wf_get(m, self->op->args[WF_VALUE], thread);
  ++WF_LAST(m->trace->events).threads.count;
}

static bool is_worth_recording(const wf_machine *m, const wf_object *object, const wf_op *pointer) {
  bool is_aimed_at = object->scratch && m->launch->least_trips;
  bool moves =
      object->space == WF_SPACE_GLOBAL && !is_aimed_at && wf_depends(m->facts, pointer) & WF_ON_ARGUMENT;
  if (object->space == WF_SPACE_SHARED && m->launch->skips_shared) return false;
  return wf_set_has(&m->slice->checked, object) && !(moves && m->launch->skips_moving_global);
}

static uint64_t requested_address(const recording *self, wf_threads threads, uint32_t index) {
  const wf_request *request = self->request;
  return request->addresses ? request->addresses[index]
                            : wf_get_or(self->m, request->pointer, threads.at[index], 0);
}

// The usual case: exact addresses of one size, all inside one object of one block.
static bool record_all(recording *self, wf_threads threads) {
  wf_machine *m = self->m;
  const wf_request *request = self->request;
  uint64_t bytes = wf_get_or(m, request->size, threads.at[0], request->bytes);
  if (self->samples || !bytes || bytes > WF_MAX_ACCESS_BYTES ||
      (request->size && m->registers[request->size->id].varies) || (!request->addresses && !request->pointer))
    return false;
  if (m->launch->stops_at_overrun && wf_broken_bound(m, &self->info->form, threads, m->spare)) return false;
  if (wf_has_wild_subscript(m, &self->info->form, &self->loaded, threads)) return false;
  const uint64_t *addresses =
      request->addresses ? request->addresses : wf_gather(m, request->pointer, threads, m->spare);
  wf_location at = locate_thread(self, addresses[0], threads.at[0]);
  if (!is_inside(at, bytes) || !wf_set_has(&m->slice->checked, at.object)) return false;
  const wf_offsets *offsets = wf_share_offsets(m, addresses, threads.count);
  if (offsets->low < -MAX_SPAN || offsets->high > MAX_SPAN ||
      !is_inside((wf_location){at.object, 0, at.offset + offsets->low}, bytes) ||
      !is_inside((wf_location){at.object, 0, at.offset + offsets->high}, bytes))
    return false;
  if (self->values)
    memcpy(self->values, wf_gather(m, self->op->args[WF_VALUE], threads, m->spare),
           threads.count * sizeof *self->values);
  open_event(self, at, bytes, threads.at[0]);
  WF_LAST(m->trace->events).threads = threads;
  WF_LAST(m->trace->events).offsets = offsets;
  return true;
}

// If sampled data leads most threads of a load out of its array, real data gives other indices.
static bool strays(const recording *self, wf_threads threads) {
  const wf_object *only = self->info->only;
  if (!only || only->space != WF_SPACE_SHARED || self->op->code != WF_OP_LOAD ||
      !self->info->form.loaded.count || self->m->launch->forced_blocks)
    return false;
  uint32_t outside = 0;
  for (uint32_t i = 0; i < threads.count; ++i)
    outside += !is_inside(locate_thread(self, requested_address(self, threads, i), threads.at[i]),
                          self->request->bytes);
  return 2 * outside > threads.count;
}

static wf_spread find_spread(const recording *self, wf_threads threads) {
  const wf_object *only = self->info->only;
  const wf_address_form *form = &self->info->form;
  bool is_plain_global = only && only->space == WF_SPACE_GLOBAL && !only->scratch;
  wf_spread spread = wf_spread_of(self->m, form, self->request->pointer, threads,
                                  is_plain_global ? WF_TRUST_SHARED : WF_TRUST_COMPUTED);
  return spread.rows || !strays(self, threads)
             ? spread
             : wf_spread_of(self->m, form, self->request->pointer, threads, WF_TRUST_NONE);
}

static void record_block(wf_machine *m, const wf_op *op, wf_threads threads, wf_request request) {
  static const pointer_info UNKNOWN;
  const pointer_info *info = request.pointer ? info_of(m, op, request.pointer) : &UNKNOWN;
  if (info->only && !is_worth_recording(m, info->only, request.pointer)) return;
  recording self = {.m = m, .op = op, .request = &request, .info = info, .offsets = m->spare};
  if (request.rows <= 1 && wf_is_plain_access(op->code)) self.loaded = find_spread(&self, threads);
  if (self.loaded.rows) self.samples = WF_NEW_ARRAY(m->arena, int64_t, threads.count);
  bool stores_value = op->code == WF_OP_STORE || op->code == WF_OP_FILL;
  if (stores_value && (wf_has_part(m->slice, op, WF_PART_KEEPS_VALUE) || wf_is_constant(op->args[WF_VALUE])))
    self.values = WF_NEW_ARRAY(m->arena, uint64_t, threads.count);
  m->trace->steps += threads.count;
  if (record_all(&self, threads)) return;
  m->trace->steps += 8ULL * threads.count;
  self.overruns = (wf_overruns){op, &request, &info->form, &self.loaded, false};
  self.kept = wf_new_threads(m, threads.count);
  for (uint32_t i = 0; i < threads.count && m->trace->ending == WF_END_DONE; ++i)
    record_thread(&self, requested_address(&self, threads, i), threads.at[i]);
  close_event(&self);
}

void wf_record(wf_machine *m, const wf_op *op, wf_threads threads, wf_request request) {
  if (!wf_has_part(m->slice, op, WF_PART_CHECKED) || m->launch->records_nothing) return;
  while (threads.count) {
    uint32_t end = (threads.at[0] / m->stride + 1) * m->stride, count = WF_MIN(threads.count, m->stride);
    while (threads.at[count - 1] >= end) --count;
    record_block(m, op, (wf_threads){threads.at, count}, request);
    threads = (wf_threads){threads.at + count, threads.count - count};
    if (request.addresses) request.addresses += count;
  }
}
