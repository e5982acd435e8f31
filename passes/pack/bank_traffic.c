// Turns a trace into warps' requests. Most kernels have no conflict, and a count that visits each pattern of
// offsets once shows that. For the others, accesses are first merged as the compilers' vectorisers will:
//
//     for (int i = 0; i < 4; ++i) sum += s[4 * threadIdx.x + i];   // one 16-byte load, with no conflict
#include "pack/bank_traffic.h"

#include "analysis/address.h"
#include "import/source.h"
#include "import/working_copy.h"
#include "ir/llvm.h"
#include "pack/bank_uses.h"
#include "support/map.h"
#include "support/math.h"

enum {
  ASSUMED_TRIPS = 16, // of a loop that the sample did not run to its true end
  SAMPLED_REQUESTS = 256,
  MAX_EXPRESSION_DEPTH = 64,
};
static const double LEAST_GAIN = 0.1;

typedef enum answer { UNASKED, NO, YES } answer;

typedef enum unrolling { MAY_UNROLL, WILL_UNROLL, NEVER_UNROLLS } unrolling;

// The ops of one block between two barriers.
typedef struct stretch {
  wf_object_set loaded, stored;
} stretch;

// One machine access of all the threads of an event.
typedef struct piece {
  const wf_event *event;
  uint32_t window; // pieces may merge only within one
  uint32_t origin, bytes, span;
  bool will_merge;
} piece;

typedef struct meter {
  wf_arena *arena;
  const wf_slice *slice;
  const wf_program *program;
  const wf_trace *trace;
  uint32_t *trips;           // by loop id: the most that were seen
  uint8_t *unrollings;       // by loop id
  uint8_t *guessed;          // by op id, of answer
  const stretch **stretches; // by op id
  WF_VEC(piece) pieces;
} meter;

bool wf_is_clear_gain(double saved, double object_passes, double kernel_passes) {
  return saved > 0 && saved >= LEAST_GAIN * WF_MAX(object_passes, kernel_passes);
}

static bool is_counted(const wf_event *event) {
  if (event->object->space != WF_SPACE_SHARED || event->flags & WF_EVENT_MBARRIER) return false;
  if (event->bytes > WF_MAX_SPLIT_BYTES || event->origin + event->offsets->low < 0) return false;
  if (event->op->code == WF_OP_ASYNC_COPY) return event->op->variant == WF_QUEUE_COPY;
  return wf_is_plain_access(event->op->code) && event->op->code != WF_OP_TILE;
}

// The alignment that the source promises, which lets the compiler use accesses that wide.
static uint32_t promised_alignment(const wf_op *op) {
  const bool is_copy = op->code == WF_OP_COPY || op->code == WF_OP_FILL;
  const bool is_simple = op->code == WF_OP_LOAD || op->code == WF_OP_STORE;
  const unsigned alignment = is_copy || is_simple ? wf_access_alignment(op->instruction) : 0;
  return alignment ? WF_MIN(alignment, WF_VECTOR_BYTES) : WF_VECTOR_BYTES;
}

static uint32_t piece_bytes(const wf_event *event) {
  const uint32_t sizes = (uint32_t)event->bytes | promised_alignment(event->op);
  return sizes & -sizes;
}

static const wf_iteration *iteration_of(const meter *self, const wf_event *event) {
  return self->trace->moments.at[event->time].iteration;
}

static double weight_of(const meter *self, const wf_event *event) {
  double weight = 1;
  for (const wf_iteration *at = iteration_of(self, event); at; at = at->outer) {
    const wf_loop_kind *kind = &self->slice->loops[at->loop->id];
    const uint32_t trips = self->trips[at->loop->id];
    if ((kind->open || kind->steady) && trips < ASSUMED_TRIPS) weight *= (double)ASSUMED_TRIPS / trips;
  }
  return weight;
}

static bool comes_from_inputs(const meter *self, const wf_op *op) {
  const wf_facts *facts = self->slice->facts;
  return wf_depends(facts, op) & (WF_ON_ARGUMENT | WF_ON_DATA) && wf_inputs_of(self->arena, facts, op).count;
}

// As in `s[threadIdx.x * pitch]` and `s[keys[threadIdx.x]]`, but not `s[threadIdx.x + start]`.
static bool is_spread_by_inputs(const meter *self, const wf_op *op, unsigned depth) {
  const wf_facts *facts = self->slice->facts;
  const unsigned depends = wf_depends(facts, op);
  if (!(depends & WF_ON_THREAD) || !(depends & (WF_ON_ARGUMENT | WF_ON_DATA))) return false;
  if (self->guessed[op->id]) return self->guessed[op->id] == YES;
  const bool is_chosen_by_data = op->code == WF_OP_PHI && depends & WF_ON_DATA;
  if (wf_is_access(op->code) || is_chosen_by_data || depth > MAX_EXPRESSION_DEPTH) return true;
  self->guessed[op->id] = NO;
  const bool only_shifts = op->code == WF_OP_ADD || op->code == WF_OP_SUB || op->code == WF_OP_XOR;
  bool found = false;
  for (unsigned i = 0; i < 2 && !only_shifts && op->args[0] && op->args[1]; ++i)
    found |= wf_depends(facts, op->args[i]) & WF_ON_THREAD && comes_from_inputs(self, op->args[!i]);
  for (unsigned i = 0; i < WF_ROLES && !found; ++i) found = is_spread_by_inputs(self, op->args[i], depth + 1);
  for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count && !found; ++i)
    found = is_spread_by_inputs(self, op->incoming[i], depth + 1);
  self->guessed[op->id] = found ? YES : NO;
  return found;
}

static bool is_guessed(const meter *self, const wf_event *event) {
  return event->samples || is_spread_by_inputs(self, event->address, 0);
}

// The access of the warp whose first thread is at `*next` in the event, which moves on to the next warp.
static wf_warp_access next_warp(const wf_event *event, uint32_t origin, uint32_t bytes, uint32_t *next) {
  wf_warp_access access = {.bytes = bytes};
  const uint16_t *threads = event->threads.at;
  const uint32_t warp = threads[*next] / WF_WARP_SIZE;
  for (; *next < event->threads.count && threads[*next] / WF_WARP_SIZE == warp; ++*next) {
    const unsigned lane = threads[*next] % WF_WARP_SIZE;
    access.lanes |= 1U << lane;
    access.offsets[lane] = origin + (uint32_t)event->offsets->at[*next];
  }
  return access;
}

static uint64_t pattern_of(const wf_event *event) {
  const uint64_t ends = (uint64_t)event->threads.at[0] << 16 | WF_LAST(event->threads);
  return wf_mix2((uintptr_t)event->offsets, ends);
}

// Moving all lanes by whole words changes no count.
static const wf_passes *passes_of(const meter *self, wf_map *known, const wf_event *event, uint32_t bytes) {
  const uint64_t key =
      wf_mix2(pattern_of(event), ((uint64_t)bytes * WF_BANK_BYTES) + (event->origin % WF_BANK_BYTES));
  uint64_t *slot = wf_map_slot(self->arena, known, key >> 1);
  if (*slot) return (const wf_passes *)(uintptr_t)*slot;
  wf_passes *sum = WF_NEW(self->arena, wf_passes);
  for (uint32_t next = 0; next < event->threads.count;) {
    const wf_warp_access access = next_warp(event, (uint32_t)event->origin, bytes, &next);
    const wf_passes passes = wf_count_passes(&access, NULL);
    sum->taken += passes.taken;
    sum->least += passes.least;
  }
  *slot = (uintptr_t)sum;
  return sum;
}

// Counts the accesses as they are written. Merging them can only remove conflicts.
static bool has_conflicts(const meter *self, double *kernel_least) {
  const uint32_t objects = self->program->objects.count;
  double *least = WF_NEW_ARRAY(self->arena, double, objects),
         *lost = WF_NEW_ARRAY(self->arena, double, objects);
  wf_map known = {0};
  WF_EACH (event, self->trace->events) {
    if (!is_counted(event)) continue;
    const uint32_t bytes = piece_bytes(event), pieces = (uint32_t)event->bytes / bytes;
    const wf_passes *passes = passes_of(self, &known, event, bytes);
    const double weight = weight_of(self, event) * pieces;
    least[event->object->id] += weight * passes->least;
    *kernel_least += weight * passes->least;
    if (passes->taken > passes->least && !is_guessed(self, event))
      lost[event->object->id] += weight * (passes->taken - passes->least);
  }
  for (uint32_t id = 0; id < objects; ++id)
    if (wf_is_clear_gain(lost[id], least[id] + lost[id], 0)) return true;
  return false;
}

static void find_stretches(meter *self) {
  const wf_facts *facts = self->slice->facts;
  self->stretches = WF_NEW_ARRAY(self->arena, const stretch *, self->program->ops.count);
  WF_EACH (block, self->program->blocks) {
    stretch *current = WF_NEW(self->arena, stretch);
    WF_EACH (entry, (*block)->ops) {
      const wf_op *op = *entry;
      if (wf_is_synchronisation(op->code)) current = WF_NEW(self->arena, stretch);
      self->stretches[op->id] = current;
      if (!wf_is_access(op->code)) continue;
      wf_set_merge(&current->loaded, wf_pointees(facts, wf_read_pointer(op)));
      wf_set_merge(&current->stored, wf_pointees(facts, wf_written_pointer(op)));
    }
  }
}

// What follows "llvm.loop.unroll." in the metadata of the user's loop, or an empty string.
static const char *unroll_pragma(const meter *self, const wf_loop *loop) {
  static const char PREFIX[] = "llvm.loop.unroll.";
  const wf_op *latch = wf_terminator(WF_LAST(loop->header->predecessors));
  LLVMValueRef branch = wf_tagged_instruction(self->program->workshop, latch->tag);
  if (!branch) return "";
  LLVMContextRef context = LLVMGetValueContext(branch);
  LLVMValueRef hints =
      LLVMGetMetadata(branch, LLVMGetMDKindIDInContext(context, "llvm.loop", strlen("llvm.loop")));
  for (int i = 1; hints && i < LLVMGetNumOperands(hints); ++i) {
    LLVMValueRef hint = LLVMGetOperand(hints, i);
    LLVMValueRef name = LLVMIsAMDNode(hint) && LLVMGetNumOperands(hint) ? LLVMGetOperand(hint, 0) : NULL;
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : NULL;
    if (text && wf_starts_with(text, PREFIX)) return text + strlen(PREFIX);
  }
  return "";
}

static unrolling unrolling_of(const meter *self, const wf_loop *loop) {
  const char *pragma = unroll_pragma(self, loop);
  if (!strcmp(pragma, "disable") || self->slice->loops[loop->id].synchronises) return NEVER_UNROLLS;
  const unsigned ends_on = self->slice->facts->exits[loop->id];
  if (ends_on & WF_ON_THREAD) return NEVER_UNROLLS;
  if (ends_on & (WF_ON_INPUT | WF_ON_SHAPE)) return MAY_UNROLL;
  if (!strcmp(pragma, "enable") || !strcmp(pragma, "full")) return WILL_UNROLL;
  uint64_t ops = 0;
  for (uint32_t i = loop->header->index; i <= loop->last->index; ++i) {
    if (self->program->blocks.at[i]->loop != loop) return MAY_UNROLL;
    ops += self->program->blocks.at[i]->ops.count;
  }
  const uint32_t trips = self->trips[loop->id];
  const bool is_short = trips <= WF_MAX_UNROLLED_TRIPS && trips * ops <= WF_MAX_UNROLLED_INSTRUCTIONS;
  return is_short && !*pragma ? WILL_UNROLL : MAY_UNROLL;
}

static bool can_merge(const wf_op *op) {
  const bool moves_data =
      op->code == WF_OP_LOAD || op->code == WF_OP_STORE || op->code == WF_OP_COPY || op->code == WF_OP_FILL;
  return moves_data && !(op->flags & (WF_VOLATILE | WF_STRONG));
}

// The innermost iteration that unrolling cannot turn into straight-line code round the access.
static const wf_iteration *rolled_iteration(const meter *self, const wf_event *event) {
  const wf_iteration *at = iteration_of(self, event);
  for (; at && self->unrollings[at->loop->id] != NEVER_UNROLLS; at = at->outer)
    if (!wf_dominates(&self->slice->facts->flow, event->op->block, at->loop->last)) break;
  return at;
}

static bool is_loaded_and_stored(const meter *self, const wf_event *event) {
  const stretch *round = self->stretches[event->op->id];
  return wf_set_has(&round->loaded, event->object) && wf_set_has(&round->stored, event->object);
}

static void cut_into_pieces(meter *self) {
  wf_map windows = {0}, repeats = {0};
  WF_EACH (event, self->trace->events) {
    if (!is_counted(event)) continue;
    const uint32_t bytes = piece_bytes(event);
    const bool writes = event->flags & WF_EVENT_WRITES;
    uint64_t key = wf_mix2(pattern_of(event), (uintptr_t)self->stretches[event->op->id]);
    key = wf_mix2(key, (uintptr_t)rolled_iteration(self, event));
    key = wf_mix2(key, (uint64_t)event->object->id << 8 | bytes << 1 | writes);
    if (!can_merge(event->op)) key = wf_mix2(key, (uintptr_t)event);
    const uint64_t repeat = (*wf_map_slot(self->arena, &repeats, wf_mix2(key, event->origin) >> 1))++;
    // The compiler reuses a loaded value unless a store may have changed it.
    if (repeat && !writes && !is_loaded_and_stored(self, event)) continue;
    uint64_t *window = wf_map_slot(self->arena, &windows, wf_mix2(key, repeat) >> 1);
    if (!*window) *window = windows.count;
    for (uint32_t at = 0; at < event->bytes; at += bytes)
      WF_PUSH(self->arena, self->pieces,
              (piece){event, (uint32_t)*window, (uint32_t)event->origin + at, bytes, .span = bytes});
  }
}

static int by_window_and_origin(const void *a, const void *b) {
  const piece *x = a, *y = b;
  if (x->window != y->window) return WF_COMPARE(x->window, y->window);
  return x->origin != y->origin ? WF_COMPARE(x->origin, y->origin) : WF_COMPARE(x->event, y->event);
}

static bool is_aligned(const piece *at, uint32_t bytes) {
  return (at->origin | at->event->offsets->bits) % bytes == 0;
}

static bool forms_vector(const piece *first, uint32_t available, uint32_t span) {
  const uint32_t count = span / first->bytes;
  if (count > available || !is_aligned(first, span) || first->event->samples) return false;
  for (uint32_t i = 1; i < count; ++i)
    if (first[i].window != first->window || first[i].origin != first->origin + (i * first->bytes))
      return false;
  return true;
}

// They are in straight-line code or in one short loop, and the compiler can see their alignment.
static bool is_sure_to_merge(const meter *self, const piece *first, const piece *last) {
  if (first->event == last->event) return true;
  if (is_loaded_and_stored(self, first->event)) return false;
  if (wf_depends(self->slice->facts, first->event->address) & (WF_ON_DATA | WF_ON_ARGUMENT)) return false;
  const wf_iteration *a = iteration_of(self, first->event), *b = iteration_of(self, last->event);

  for (; a != b; a = a->outer, b = b->outer)
    if (self->unrollings[a->loop->id] != WILL_UNROLL) return false;
  return true;
}

static void merge_pieces(meter *self) {
  WF_SORT(self->pieces, by_window_and_origin);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < self->pieces.count;) {
    piece *first = &self->pieces.at[i];
    uint32_t span = WF_VECTOR_BYTES;
    while (span > first->bytes && !forms_vector(first, self->pieces.count - i, span)) span /= 2;
    i += span / first->bytes;
    first->span = span;
    first->will_merge = is_sure_to_merge(self, first, &self->pieces.at[i - 1]);
    self->pieces.at[kept++] = *first;
  }
  self->pieces.count = kept;
}

// A vector of the source's own stays whole, also where the working copy has it in parts.
static uint32_t grain_of(const piece *merged) {
  const wf_op *op = merged->event->op;
  if (op->code == WF_OP_MATRIX || op->code == WF_OP_ASYNC_COPY) return WF_VECTOR_BYTES;
  return WF_MAX(merged->bytes, WF_MIN(merged->span, promised_alignment(op)));
}

static uint32_t warps_of(const wf_event *event) {
  const uint16_t *threads = event->threads.at;
  uint32_t warps = 1;
  for (uint32_t i = 1; i < event->threads.count; ++i)
    warps += threads[i] / WF_WARP_SIZE != threads[i - 1] / WF_WARP_SIZE;
  return warps;
}

// Stratified sampling: an object's weight is cut into equal strata, and one point is drawn in each.
typedef struct sampler {
  double total, passed;
  uint32_t drawn;
} sampler;

static double draw(sampler *s, double weight) {
  const double stratum = s->total / SAMPLED_REQUESTS;
  const uint32_t before = s->drawn;
  s->passed += weight;
  while (s->drawn < SAMPLED_REQUESTS &&
         (s->drawn + ((double)(wf_mix(s->drawn + 1) % 1024) / 1024)) * stratum < s->passed)
    ++s->drawn;
  return (s->drawn - before) * stratum;
}

static uint32_t distance_of(const meter *self, wf_map *history, const piece *at) {
  const wf_event *event = at->event;
  // The matrices of one instruction have one address in each lane.
  if (event->op->code == WF_OP_MATRIX && (*wf_map_slot(self->arena, history, event->time))++) return 0;
  uint64_t key = wf_mix2(pattern_of(event), (uintptr_t)rolled_iteration(self, event));
  key = wf_mix2(key, event->object->id);
  if ((*wf_map_slot(self->arena, history, wf_mix2(key, at->origin) >> 1))++) return 0;
  uint64_t *latest = wf_map_slot(self->arena, history, key >> 1);
  const uint32_t distance = *latest ? (uint32_t)llabs((int64_t)*latest - 1 - at->origin) : WF_FIRST_ADDRESS;
  *latest = at->origin + 1ULL;
  return distance;
}

static bool is_hoisted(const meter *self, const wf_event *event) {
  const wf_iteration *rolled = rolled_iteration(self, event);
  return rolled && self->slice->loops[rolled->loop->id].steady;
}

static wf_bank_traffic *sample_requests(const meter *self, wf_arena *results) {
  const uint32_t objects = self->program->objects.count;
  wf_bank_traffic *all = WF_NEW_ARRAY(results, wf_bank_traffic, objects);
  sampler *samplers = WF_NEW_ARRAY(self->arena, sampler, objects);
  wf_place *places = WF_NEW_ARRAY(self->arena, wf_place, self->program->ops.count);
  WF_EACH (at, self->pieces)
    samplers[at->event->object->id].total += weight_of(self, at->event) * warps_of(at->event);
  wf_map history = {0};
  WF_EACH (at, self->pieces) {
    const wf_event *event = at->event;
    const uint32_t distance = distance_of(self, &history, at);
    wf_bank_traffic *traffic = &all[event->object->id];
    traffic->grain = WF_MAX(traffic->grain, grain_of(at));
    traffic->is_misaligned |= !event->samples && !is_aligned(at, at->bytes);
    const double each = weight_of(self, event);
    for (uint32_t next = 0; next < event->threads.count;) {
      const wf_warp_access access = next_warp(event, at->origin, at->bytes, &next);
      const double weight = draw(&samplers[event->object->id], each);
      if (weight == 0) continue;
      wf_place *place = &places[event->op->id];
      if (!place->line) *place = wf_place_of_op(results, self->program, event->op);
      WF_PUSH(results, traffic->requests,
              (wf_bank_request){access, at->span, at->will_merge, is_guessed(self, event),
                                is_hoisted(self, event), distance, weight, *place});
    }
  }
  return all;
}

static void count_trips(const meter *self) {
  WF_EACH (event, self->trace->events)
    for (const wf_iteration *at = iteration_of(self, event); at && event->object->space == WF_SPACE_SHARED;
         at = at->outer)
      self->trips[at->loop->id] = WF_MAX(self->trips[at->loop->id], at->count + 1);
}

wf_kernel_traffic wf_measure_traffic(wf_arena *arena, const wf_slice *slice, const wf_trace *trace) {
  wf_arena scratch = {0};
  const wf_program *program = slice->facts->program;
  meter self = {&scratch,
                slice,
                program,
                trace,
                .trips = WF_NEW_ARRAY(&scratch, uint32_t, program->loops.count),
                .guessed = WF_NEW_ARRAY(&scratch, uint8_t, program->ops.count)};
  wf_kernel_traffic traffic = {.threads = wf_volume(trace->launch->block)};
  count_trips(&self);
  if (has_conflicts(&self, &traffic.least_passes)) {
    self.unrollings = WF_NEW_ARRAY(&scratch, uint8_t, program->loops.count);
    WF_EACH (loop, program->loops) self.unrollings[(*loop)->id] = (uint8_t)unrolling_of(&self, *loop);
    find_stretches(&self);
    cut_into_pieces(&self);
    merge_pieces(&self);
    traffic.objects = sample_requests(&self, arena);
  }
  wf_arena_free(&scratch);
  return traffic;
}
