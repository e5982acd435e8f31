#include "analysis/slice.h"

#include "analysis/induction.h"
#include "support/math.h"

enum { MAX_POLL_DISTANCE = 10, MAX_GUESS_DISTANCE = 3 };

static bool leaves_loop(const wf_block *block) {
  WF_EACH (next, block->successors)
    if (!wf_loop_contains(block->loop, *next)) return true;
  return false;
}

// A compare-and-swap that retries with the value it read makes progress by itself.
static bool can_poll(const wf_op *op) {
  if (op->code == WF_OP_ATOMIC) return op->variant != WF_OP_EQ || wf_is_constant(op->args[WF_MASK]);
  return op->code == WF_OP_MBARRIER_TEST || (op->code == WF_OP_LOAD && op->flags & (WF_STRONG | WF_VOLATILE));
}

typedef struct poll_search {
  wf_slice *slice;
  const wf_block *branch;
  uint32_t *seen; // by op id
  bool *in_step;  // by loop id: each iteration can meet a barrier of the whole block
} poll_search;

// A block whose threads go round a loop together waits at the barrier, and not for a word of its memory.
static bool is_read_in_step(const poll_search *search, const wf_op *op) {
  return op->code == WF_OP_LOAD && !(op->flags & WF_STRONG) && op->block->loop &&
         search->in_step[op->block->loop->id] &&
         !wf_may_point_into(search->slice->facts, op->args[WF_ADDRESS], WF_SPACE_GLOBAL);
}

// A volatile load is a flag, and not data, when it decides a branch.
static void find_polls(const poll_search *search, const wf_op *op, unsigned distance) {
  if (!op || distance > MAX_POLL_DISTANCE || search->seen[op->id] == search->branch->index + 1) return;
  search->seen[op->id] = search->branch->index + 1;
  wf_slice *slice = search->slice;
  if (can_poll(op) && !is_read_in_step(search, op)) {
    const wf_op *address = op->args[op->code == WF_OP_MBARRIER_TEST ? WF_MBARRIER : WF_ADDRESS];
    bool ends_loop = leaves_loop(search->branch);
    if (ends_loop || !(wf_depends(slice->facts, address) & WF_ON_THREAD))
      slice->parts[op->id] |= WF_PART_SIGNALS;
    if (!ends_loop || op->block->loop != search->branch->loop) return;
    slice->parts[op->id] |= WF_PART_POLLS;
    wf_loop_kind *kind = &slice->loops[op->block->loop->id];
    kind->spins = true;
    kind->spins_on_global |=
        op->code != WF_OP_MBARRIER_TEST && !wf_may_point_into(slice->facts, address, WF_SPACE_SHARED);
    return;
  }
  if (wf_is_access(op->code)) return;
  for (unsigned i = 0; i < WF_ROLES; ++i) find_polls(search, op->args[i], distance + 1);
  for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count; ++i)
    find_polls(search, op->incoming[i], distance + 1);
}

static bool is_flag_read(const wf_slice *slice, const wf_op *op) {
  return op->id < slice->facts->count && wf_handshake_of(&slice->handshakes, op) & WF_AWAITS_FLAG &&
         (op->code == WF_OP_ATOMIC || can_poll(op));
}

static bool moves_counter(const wf_op *op) {
  if (op->code != WF_OP_ATOMIC || (wf_is_constant(op->args[WF_VALUE]) && !op->args[WF_VALUE]->number))
    return false;
  return op->variant == WF_OP_ADD || op->variant == WF_OP_SUB || op->variant == WF_OP_ULT;
}

// A counter that hands out work never makes anyone wait. One that the loop also moves back is a semaphore.
static bool takes_ticket(const wf_slice *slice, const wf_op *op) {
  if (!moves_counter(op)) return false;
  const wf_facts *facts = slice->facts;
  const wf_loop *loop = op->block->loop;
  for (uint32_t i = loop->header->index; i <= loop->last->index; ++i)
    WF_EACH (other, facts->program->blocks.at[i]->ops)
      if (*other != op && moves_counter(*other) &&
          wf_sets_meet(wf_pointees(facts, (*other)->args[WF_ADDRESS]),
                       wf_pointees(facts, op->args[WF_ADDRESS])))
        return false;
  return true;
}

static bool does_work(const wf_slice *slice, const wf_op *op) {
  if (slice->parts[op->id] & WF_PART_POLLS) return false;
  const wf_op *target = wf_written_pointer(op);
  return wf_spans_warps(op) || wf_is_asynchronous(op->code) ||
         (target && !wf_may_point_into(slice->facts, target, WF_SPACE_PRIVATE));
}

static bool hands_over(const wf_slice *slice, const wf_op *op) {
  if (op->code == WF_OP_BARRIER) return op->args[WF_COUNT] != NULL;
  if (op->code == WF_OP_ASYNC_COPY) return op->args[WF_MBARRIER] != NULL; // its bytes are counted
  bool polls_shared = slice->parts[op->id] & WF_PART_POLLS && op->code == WF_OP_LOAD &&
                      wf_may_point_into(slice->facts, op->args[WF_ADDRESS], WF_SPACE_SHARED);
  return wf_is_mbarrier_operation(op->code)
             ? op->code != WF_OP_MBARRIER_INIT && op->code != WF_OP_MBARRIER_INVALIDATE
             : polls_shared || (op->code == WF_OP_STORE && op->flags & WF_RELEASE);
}

static bool is_geometric_counter(const wf_op *phi) {
  const wf_induction counter = wf_induction_of(phi);
  const wf_op *test = wf_terminator(phi->block)->args[WF_VALUE];
  const bool scales = counter.progression == WF_PROGRESSION_SCALES && wf_is_constant(counter.step);
  return scales && test && (test->args[0] == phi || test->args[1] == phi);
}

static void classify_loops(wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  WF_EACH (entry, program->ops) {
    const wf_op *op = *entry;
    if (!op->block->loop || op->code < WF_OP_LOAD) continue;
    bool works = does_work(slice, op), pairs = hands_over(slice, op);
    for (const wf_loop *loop = op->block->loop; loop; loop = loop->parent) {
      wf_loop_kind *kind = &slice->loops[loop->id];
      kind->spins &= !works;
      kind->synchronises |= wf_spans_warps(op) || wf_is_asynchronous(op->code);
      kind->paired |= pairs;
      kind->loads_in_bulk |= op->code == WF_OP_ASYNC_COPY && op->args[WF_MBARRIER];
    }
    slice->loops[op->block->loop->id].polls |=
        is_flag_read(slice, op) && !takes_ticket(slice, op) && slice->handshakes.polls[op->block->loop->id];
  }
  WF_EACH (loop, program->loops) {
    wf_loop_kind *kind = &slice->loops[(*loop)->id];
    WF_EACH (phi, (*loop)->header->phis) kind->geometric |= is_geometric_counter(*phi);
    kind->polls &= !kind->spins && !kind->synchronises;
    kind->open = !kind->spins && slice->facts->exits[(*loop)->id] & (WF_ON_INPUT | WF_ON_KNOWN);
    for (const wf_loop *outer = (*loop)->parent; outer; outer = outer->parent)
      slice->loops[outer->id].nests |= kind->open;
  }
}

// A test blocks only if its loop waits for nothing else.
static void keep_sole_polls(wf_arena *arena, wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  uint32_t *polls = WF_NEW_ARRAY(arena, uint32_t, program->loops.count);
  for (int counting = 1; counting >= 0; --counting)
    WF_EACH (op, program->ops) {
      if (!(slice->parts[(*op)->id] & WF_PART_POLLS)) continue;
      uint32_t loop = (*op)->block->loop->id;
      polls[loop] += counting;
      if (!counting && (polls[loop] > 1 || !slice->loops[loop].spins))
        slice->parts[(*op)->id] &= ~WF_PART_POLLS;
    }
}

// The load before a compare-and-swap only makes a guess, which the swap then checks.
static void note_first_guess(wf_slice *slice, const wf_op *swap, const wf_op *guess, unsigned distance) {
  if (!guess || distance > MAX_GUESS_DISTANCE) return;
  if (guess->code == WF_OP_LOAD && wf_sets_meet(wf_pointees(slice->facts, guess->args[WF_ADDRESS]),
                                                wf_pointees(slice->facts, swap->args[WF_ADDRESS]))) {
    const bool is_retried = swap->args[WF_MASK]->code == WF_OP_PHI;
    if (is_retried || guess->args[WF_ADDRESS] == swap->args[WF_ADDRESS])
      slice->parts[guess->id] |= WF_PART_SIGNALS;
  }
  if (guess->code == WF_OP_PHI && wf_is_header(guess->block))
    note_first_guess(slice, swap, guess->incoming[0], distance + 1);
  if (guess->code == WF_OP_ZEXT) note_first_guess(slice, swap, guess->args[0], distance + 1);
}

// Global memory can have a hazard only if the kernel writes it and not every access is strong.
static void find_checked_objects(wf_slice *slice, bool on_chip) {
  const wf_facts *facts = slice->facts;
  wf_object_set written = {0}, plain = {0};
  WF_EACH (op, facts->program->ops)
    if ((*op)->code == WF_OP_ATOMIC) note_first_guess(slice, *op, (*op)->args[WF_MASK], 0);
  WF_EACH (entry, facts->program->ops) {
    const wf_op *op = *entry;
    if (!wf_is_access(op->code)) continue;
    if (op->flags & WF_STRONG || (op->flags & WF_VOLATILE && op->code == WF_OP_STORE))
      slice->parts[op->id] |= WF_PART_SIGNALS;
    wf_set_merge(&written, wf_pointees(facts, wf_written_pointer(op)));
    wf_object_set touched = wf_objects_touched(facts, op);
    if (!(slice->parts[op->id] & WF_PART_SIGNALS)) wf_set_merge(&plain, &touched);
  }
  WF_EACH (entry, facts->program->objects) {
    const wf_object *object = *entry;
    bool global =
        object->space == WF_SPACE_GLOBAL && wf_set_has(&written, object) && wf_set_has(&plain, object);
    bool is_exempt = object->reserved ? !wf_set_has(&plain, object) : object->accepted;
    if (!is_exempt &&
        (global || (on_chip && (object->space == WF_SPACE_SHARED || object->space == WF_SPACE_TENSOR))))
      wf_set_add(&slice->checked, object);
  }
}

typedef struct closure {
  wf_slice *slice;
  wf_arena arena;
  WF_VEC(const wf_op *) pending;
  bool tracks_more;
} closure;

static void need(closure *self, const wf_op *op) {
  if (!op || self->slice->parts[op->id] & WF_PART_RUNS) return;
  self->slice->parts[op->id] |= WF_PART_RUNS;
  WF_PUSH(&self->arena, self->pending, op);
}

static void track(closure *self, const wf_op *pointer) {
  const wf_facts *facts = self->slice->facts;
  WF_EACH_OBJECT (object, wf_pointees(facts, pointer), &facts->program->objects)
    if ((object->space == WF_SPACE_SHARED || object->space == WF_SPACE_PRIVATE) &&
        !wf_set_has(&self->slice->tracked, object)) {
      wf_set_add(&self->slice->tracked, object);
      self->tracks_more = true;
    }
}

static void need_value(closure *self, const wf_op *value) {
  need(self, value);
  if (!value || (value->code != WF_OP_LOAD && value->code != WF_OP_ATOMIC)) return;
  self->slice->parts[value->id] |= WF_PART_KEEPS_VALUE;
  track(self, value->args[WF_ADDRESS]);
  if (value->code == WF_OP_ATOMIC) need_value(self, value->args[WF_VALUE]);
}

static void need_block(closure *self, const wf_block *block) {
  if (self->slice->live_blocks[block->index]) return;
  self->slice->live_blocks[block->index] = true;
  WF_EACH (branch, wf_flow_of(&self->slice->facts->flow, block)->controllers)
    need(self, wf_terminator(*branch));
}

static void need_operands(closure *self, const wf_op *op) {
  need_block(self, op->block);
  need_value(self, op->guard);
  if (wf_is_constant(op->args[WF_VALUE])) need(self, op->args[WF_VALUE]);
  bool moves_data = op->code == WF_OP_STORE || op->code == WF_OP_FILL || op->code == WF_OP_ATOMIC;
  for (unsigned i = 0; i < WF_ROLES; ++i)
    if (!moves_data || i != WF_VALUE || self->slice->parts[op->id] & WF_PART_KEEPS_VALUE)
      need_value(self, op->args[i]);
  for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count; ++i) {
    need_value(self, op->incoming[i]);
    need_block(self, op->block->predecessors.at[i]);
  }
}

static void keep_value(closure *self, const wf_op *store) {
  self->slice->parts[store->id] |= WF_PART_KEEPS_VALUE;
  need(self, store);
  need_value(self, store->args[WF_VALUE]);
  if (store->code == WF_OP_COPY) track(self, store->args[WF_SOURCE]);
}

static void close_slice(closure *self) {
  const wf_slice *slice = self->slice;
  while (self->pending.count || self->tracks_more) {
    while (self->pending.count) need_operands(self, self->pending.at[--self->pending.count]);
    if (!self->tracks_more) break;
    self->tracks_more = false;
    WF_EACH (op, slice->facts->program->ops) {
      const wf_op *target = (*op)->id < slice->facts->count ? wf_written_pointer(*op) : NULL;
      if (target && !((*op)->code == WF_OP_STORE && (*op)->flags & WF_WHOLE) &&
          wf_sets_meet(wf_pointees(slice->facts, target), &slice->tracked))
        keep_value(self, *op);
    }
  }
  wf_arena_free(&self->arena);
}

static bool is_checked(const wf_slice *slice, const wf_op *op) {
  if (op->flags & WF_PART || !(wf_is_access(op->code) || wf_is_mbarrier_operation(op->code))) return false;
  wf_object_set touched = wf_objects_touched(slice->facts, op);
  return wf_sets_meet(&touched, &slice->checked) || (op->flags & WF_SHARED_ONLY && wf_set_is_empty(&touched));
}

static void note_features(wf_slice *slice, const wf_op *op) {
  slice->has_async |= wf_is_asynchronous(op->code);
  slice->has_counts |= op->code == WF_OP_MBARRIER_INIT || (op->code == WF_OP_BARRIER && op->args[WF_COUNT]);
  slice->knows_peers |=
      op->code == WF_OP_MAP_RANK || op->flags & WF_PAIR || (op->args[WF_MBARRIER] && op->args[WF_MASK]) ||
      (op->code == WF_OP_SPECIAL && op->variant >= WF_RANK_X && op->variant <= WF_CLUSTER_SIZE);
  slice->uses_cluster |= slice->knows_peers || op->code == WF_OP_CLUSTER_WAIT;
  slice->orders_global |= (op->code == WF_OP_FENCE && op->variant == WF_FENCE_MEMORY) ||
                          (wf_is_access(op->code) && op->flags & (WF_ACQUIRE | WF_RELEASE));
}

static bool always_runs(const wf_slice *slice, const wf_op *op) {
  bool may_order = slice->parts[op->id] & WF_PART_SIGNALS && (slice->orders_global || op->code == WF_OP_LOAD);
  bool constrains_launch = op->code == WF_OP_ASSUME && !(wf_depends(slice->facts, op) & WF_ON_DATA);
  return may_order || constrains_launch || wf_is_synchronisation(op->code) || wf_is_asynchronous(op->code) ||
         op->code == WF_OP_TENSOR_RELINQUISH || op->code == WF_OP_EXIT;
}

// The order of the first operation that may have learnt something from another block.
static uint32_t first_wait(const wf_slice *slice) {
  uint32_t first = UINT32_MAX;
  WF_EACH (entry, slice->facts->program->ops) {
    const wf_op *op = *entry;
    bool reads_flag = wf_read_pointer(op) && (op->flags & (WF_STRONG | WF_VOLATILE) || op->bypasses_cache);
    if (!reads_flag && !wf_handshake_of(&slice->handshakes, op)) continue;
    if (reads_flag && wf_may_point_into(slice->facts, wf_read_pointer(op), WF_SPACE_SHARED)) continue;
    first = WF_MIN(first, op->order);
    for (const wf_loop *loop = op->block->loop; loop; loop = loop->parent)
      first = WF_MIN(first, loop->header->ops.at[0]->order);
  }
  return first;
}

// In the grid's slice only addresses that are no data count, and no accesses that a flag may order.
static bool counts_between_blocks(const wf_slice *slice, const wf_op *op, uint32_t end) {
  if (op->order >= end) return false;
  unsigned depends =
      wf_depends(slice->facts, op->args[WF_ADDRESS]) | wf_depends(slice->facts, op->args[WF_SOURCE]);
  return wf_is_plain_access(op->code) && !((depends | wf_control_of(slice->facts, op)) & WF_ON_DATA);
}

static void find_steering_loops(wf_slice *slice) {
  const wf_facts *facts = slice->facts;
  WF_EACH (entry, facts->program->ops) {
    const wf_op *op = *entry;
    if (!op->block->loop || !(slice->parts[op->id] & WF_PART_RUNS)) continue;
    bool picks =
        op->code == WF_OP_BRANCH && !leaves_loop(op->block) && wf_depends(facts, op) & WF_ON_ITERATION;
    if (!picks && !wf_may_point_into(facts, wf_written_pointer(op), WF_SPACE_PRIVATE)) continue;
    for (const wf_loop *loop = op->block->loop; loop; loop = loop->parent)
      slice->loops[loop->id].steers = true;
  }
}

static wf_slice *take_slice(wf_arena *arena, const wf_facts *facts, bool whole) {
  const wf_program *program = facts->program;
  wf_slice *slice = WF_NEW(arena, wf_slice);
  *slice = (wf_slice){.facts = facts,
                      .handshakes = wf_find_handshakes(arena, facts),
                      .parts = WF_NEW_ARRAY(arena, uint8_t, facts->count),
                      .loops = WF_NEW_ARRAY(arena, wf_loop_kind, program->loops.count),
                      .live_blocks = WF_NEW_ARRAY(arena, bool, program->blocks.count),
                      .uses_cluster = program->annotations.cluster[0] != 0};
  poll_search search = {slice, NULL, WF_NEW_ARRAY(arena, uint32_t, facts->count),
                        WF_NEW_ARRAY(arena, bool, program->loops.count)};
  WF_EACH (op, program->ops)
    if ((*op)->code == WF_OP_BARRIER && !(*op)->args[WF_COUNT] && (*op)->block->loop)
      search.in_step[(*op)->block->loop->id] = true;
  WF_EACH (block, program->blocks) {
    search.branch = *block;
    find_polls(&search, wf_terminator(*block)->args[WF_VALUE], 0);
  }
  WF_EACH (op, program->ops)
    if (is_flag_read(slice, *op)) slice->parts[(*op)->id] |= WF_PART_SIGNALS;
  classify_loops(slice);
  keep_sole_polls(arena, slice);
  find_checked_objects(slice, whole);
  WF_EACH (op, program->ops) note_features(slice, *op);
  WF_EACH (loop, program->loops) slice->orders_global |= slice->loops[(*loop)->id].spins_on_global;
  const uint32_t end = !whole && slice->orders_global ? first_wait(slice) : UINT32_MAX;
  closure self = {.slice = slice};
  WF_EACH (op, program->ops) {
    bool checked = is_checked(slice, *op) && (whole || counts_between_blocks(slice, *op, end)),
         runs = whole && always_runs(slice, *op);
    slice->checks_anything |= checked;
    if (checked) slice->parts[(*op)->id] |= WF_PART_CHECKED;
    if (checked || runs) need(&self, *op);
    if (runs && (*op)->code != WF_OP_LOAD && wf_is_plain_access((*op)->code)) keep_value(&self, *op);
  }
  close_slice(&self);
  find_steering_loops(slice);
  return slice;
}

wf_slice *wf_take_slice(wf_arena *arena, const wf_facts *facts) { return take_slice(arena, facts, true); }
wf_slice *wf_take_grid_slice(wf_arena *arena, const wf_facts *facts) {
  return take_slice(arena, facts, false);
}

// A copy of `whole` in which only what synchronises is needed so far.
static closure begin_reslice(wf_arena *arena, const wf_slice *whole) {
  const wf_program *program = whole->facts->program;
  wf_slice *slice = wf_copy(arena, whole, sizeof *slice);
  slice->parts = wf_copy(arena, whole->parts, whole->facts->count);
  slice->loops = wf_copy(arena, whole->loops, program->loops.count * sizeof *whole->loops);
  slice->live_blocks = WF_NEW_ARRAY(arena, bool, program->blocks.count);
  slice->checked = slice->tracked = (wf_object_set){0};
  for (uint32_t id = 0; id < whole->facts->count; ++id)
    slice->parts[id] &= ~(WF_PART_RUNS | WF_PART_CHECKED | WF_PART_KEEPS_VALUE);
  closure self = {.slice = slice};
  for (uint32_t id = 0; id < whole->facts->count; ++id) {
    const wf_op *op = program->ops.at[id];
    if (!always_runs(slice, op)) continue;
    need(&self, op);
    if (op->code != WF_OP_LOAD && wf_is_plain_access(op->code)) keep_value(&self, op);
  }
  return self;
}

wf_slice *wf_reslice(wf_arena *arena, const wf_slice *whole, wf_ops values, wf_ops effects) {
  closure self = begin_reslice(arena, whole);
  WF_EACH (value, values) need_value(&self, *value);
  WF_EACH (effect, effects) need(&self, *effect);
  close_slice(&self);
  return self.slice;
}

static void need_for_repairs(closure *self) {
  const wf_facts *facts = self->slice->facts;
  for (uint32_t id = facts->count; id < facts->program->ops.count; ++id) {
    const wf_op *op = facts->program->ops.at[id];
    if (op->block && op->code != WF_OP_EDGE) need_block(self, op->block);
    for (unsigned i = 0; i <= WF_ROLES; ++i) {
      const wf_op *operand = i < WF_ROLES ? op->args[i] : op->guard;
      if (operand && operand->id < facts->count) need_value(self, operand);
    }
  }
}

wf_slice *wf_narrow_slice(wf_arena *arena, const wf_slice *whole, const wf_object_set *objects) {
  const wf_facts *facts = whole->facts;
  closure self = begin_reslice(arena, whole);
  wf_slice *slice = self.slice;
  for (unsigned i = 0; i < WF_SET_WORDS; ++i)
    slice->checked.words[i] = whole->checked.words[i] & objects->words[i];
  for (uint32_t id = 0; id < facts->count; ++id) {
    const wf_op *op = facts->program->ops.at[id];
    if (!wf_has_part(whole, op, WF_PART_CHECKED | WF_PART_KEEPS_VALUE)) continue;
    const wf_object_set touched = wf_objects_touched(facts, op);
    const bool stays_checked =
        wf_has_part(whole, op, WF_PART_CHECKED) && wf_sets_meet(&touched, &slice->checked);
    if (stays_checked) {
      slice->parts[id] |= WF_PART_CHECKED;
      need(&self, op);
    }
    // What strong accesses leave in global memory is kept without being tracked.
    const bool sets_word =
        wf_has_part(whole, op, WF_PART_SIGNALS) && !wf_sets_meet(&touched, &whole->tracked);
    if (wf_written_pointer(op) && wf_has_part(whole, op, WF_PART_KEEPS_VALUE) && (stays_checked || sets_word))
      keep_value(&self, op);
  }
  need_for_repairs(&self);
  close_slice(&self);
  return slice;
}

bool wf_keep_value(wf_slice *slice, const wf_op *store) {
  if (slice->parts[store->id] & WF_PART_KEEPS_VALUE) return false;
  closure self = {.slice = slice};
  keep_value(&self, store);
  close_slice(&self);
  return true;
}
