// Undefined values, traced as in Memcheck: each byte of shared and stack memory, and each thread's copy of
// each value, is marked with the operation that its garbage came from. Garbage may be copied and computed
// with. It is a fault once it reaches global memory or decides a branch.
//
//   if (lane == 0 && warp < 2) partial[warp] = v;
//   __syncthreads();
//   v = partial[lane % 4];                            lanes 2 and 3 load garbage
//   out[t] = lane < 2 ? v : 0;                        which is dropped here, and would not be by `out[t] = v`
//
// A shuffle from a lane that takes no part makes garbage too. Whatever a sample decides counts as defined.
#include "detect/misuse/audit.h"

// The marks. Higher ones are indices into `origins`.
enum { DEFINED, UNWRITTEN, FIRST_ORIGIN, MAX_ORIGINS = 250, MAX_STACK_BYTES = 4096 };

typedef struct origin {
  const wf_op *op;
  const wf_object *object; // null for a shuffle
  int64_t offset;          // or the lane that it reads
  uint32_t thread;
  bool is_blind; // it is garbage whichever threads read whichever bytes
} origin;

struct wf_definedness {
  uint8_t **bytes;        // by object id; a stack object has a copy for each thread
  wf_object_set presumed; // written in ways that the run does not show
  wf_object_set touched;  // something has initialised some of their bytes
  uint8_t **values;       // by op id and thread; null while all are defined
  WF_VEC(origin) origins;
  wf_map marks; // by op id
  uint8_t *row; // by thread, for one operation's use
};

bool wf_initialises(const wf_op *op) {
  if (op->code == WF_OP_ATOMIC) return op->variant == WF_OP_STORE || op->variant == WF_OP_EQ;
  const wf_op *value = op->args[WF_VALUE];
  if (op->code != WF_OP_STORE || !value || (value->code != WF_OP_ADD && value->code != WF_OP_FADD))
    return true;
  for (unsigned i = 0; i < 2; ++i)
    if (value->args[i]->code == WF_OP_LOAD &&
        wf_are_same_value(value->args[i]->args[WF_ADDRESS], op->args[WF_ADDRESS]))
      return false;
  return true;
}

static bool comes_only_after(const wf_facts *facts, const wf_op *write, const wf_op *read) {
  for (const wf_loop *loop = read->block->loop; loop; loop = loop->parent)
    if (wf_loop_contains(loop, write->block)) return false;
  return read->order < write->order && wf_dominates(&facts->flow, read->block, write->block);
}

static const wf_object *only_shared_pointee(const wf_facts *facts, const wf_op *pointer) {
  const wf_object_set *objects = wf_pointees(facts, pointer);
  const wf_object *first = wf_set_next(objects, &facts->program->objects, 0);
  bool is_alone = first && !wf_set_next(objects, &facts->program->objects, first->id + 1);
  return is_alone && first->space == WF_SPACE_SHARED ? first : NULL;
}

bool *wf_find_blind_reads(wf_arena *arena, const wf_facts *facts) {
  bool *is_blind = WF_NEW_ARRAY(arena, bool, facts->count);
  wf_ops writes = {0};
  WF_EACH (op, facts->program->ops) {
    const wf_op *target = wf_written_pointer(*op);
    bool may_be_shared =
        wf_may_point_into(facts, target, WF_SPACE_SHARED) || wf_set_is_empty(wf_pointees(facts, target));
    if (target && may_be_shared && wf_initialises(*op)) WF_PUSH(arena, writes, *op);
  }
  WF_EACH (read, facts->program->ops) {
    const wf_object *object = only_shared_pointee(facts, wf_read_pointer(*read));
    bool blind = object != NULL;
    for (uint32_t i = 0; blind && i < writes.count; ++i) {
      const wf_object_set *targets = wf_pointees(facts, wf_written_pointer(writes.at[i]));
      if (wf_set_has(targets, object) || wf_set_is_empty(targets))
        blind = comes_only_after(facts, writes.at[i], *read);
    }
    is_blind[(*read)->id] = blind;
  }
  return is_blind;
}

// A read that races with a later write is reported as that, and other blocks and unknown code write unseen.
static void presume_unseen_writes(const wf_audit *self, wf_object_set *presumed) {
  const wf_facts *facts = self->inquiry->facts;
  *presumed = *self->inquiry->unchecked;
  WF_EACH (race, self->inquiry->races->list)
    if (race->first.op && race->second.op && !race->first.writes && wf_initialises(race->second.op))
      wf_set_add(presumed, race->first.object);
  WF_EACH (op, facts->program->ops)
    if ((*op)->flags & WF_MAY_SYNCHRONISE) wf_set_merge(presumed, &facts->in_space[WF_SPACE_SHARED]);
  WF_EACH (object, facts->program->objects) {
    bool is_users = (*object)->space == WF_SPACE_SHARED && (*object)->value && !(*object)->accepted;
    bool is_small = (*object)->space == WF_SPACE_PRIVATE && (*object)->size <= MAX_STACK_BYTES;
    if ((!is_users || self->launch->clustered) && !(is_small && self->follows_values))
      wf_set_add(presumed, *object);
  }
}

static struct wf_definedness *state_of(wf_audit *self) {
  if (self->definedness) return self->definedness;
  const wf_program *program = self->inquiry->facts->program;
  struct wf_definedness *state = self->definedness = WF_NEW(self->arena, struct wf_definedness);
  state->bytes = WF_NEW_ARRAY(self->arena, uint8_t *, program->objects.count);
  state->values = WF_NEW_ARRAY(self->arena, uint8_t *, program->ops.count);
  state->row =
      WF_NEW_ARRAY(self->arena, uint8_t, wf_block_stride(self->launch) * wf_volume(self->launch->blocks));
  presume_unseen_writes(self, &state->presumed);
  return state;
}

void wf_presume_written(wf_audit *self, const wf_object_set *objects) {
  wf_set_merge(&state_of(self)->presumed, objects);
}

static bool is_followed(wf_audit *self, const wf_op *pointer) {
  const wf_facts *facts = self->inquiry->facts;
  WF_EACH_OBJECT (object, wf_pointees(facts, pointer), &facts->program->objects)
    if (!wf_set_has(&state_of(self)->presumed, object)) return true;
  return false;
}

// The marks of a thread's access, or null if they are not kept.
static uint8_t *marks_at(wf_audit *self, const wf_machine *m, wf_location at, uint32_t thread,
                         uint64_t bytes) {
  struct wf_definedness *state = self->definedness;
  const wf_object *object = at.object;
  if (!object || wf_set_has(&state->presumed, object) || at.offset < 0 || bytes > object->size ||
      (uint64_t)at.offset > object->size - bytes)
    return NULL;
  bool is_private = object->space == WF_SPACE_PRIVATE;
  uint8_t **all = &state->bytes[object->id];
  if (!*all) {
    *all = wf_alloc(self->arena, object->size * (is_private ? m->width : 1));
    if (!is_private) memset(*all, UNWRITTEN, object->size);
  }
  return *all + (is_private ? thread * object->size : 0) + at.offset;
}

static wf_location locate(const wf_machine *m, const wf_op *pointer, uint32_t thread) {
  uint64_t address = wf_get(m, pointer, thread);
  bool is_narrow = pointer->bits <= 32;
  return wf_locate(m, pointer, is_narrow ? WF_SHARED_WINDOW + address : address, thread);
}

static uint8_t mark_of(const wf_audit *self, const wf_op *value, uint32_t thread) {
  const uint8_t *marks = value ? self->definedness->values[value->id] : NULL;
  return marks ? marks[thread] : DEFINED;
}

static void set_mark(wf_audit *self, const wf_machine *m, const wf_op *op, uint32_t thread, uint8_t mark) {
  uint8_t **marks = &self->definedness->values[op->id];
  if (mark && !*marks) *marks = WF_NEW_ARRAY(self->arena, uint8_t, m->width);
  if (*marks) (*marks)[thread] = mark;
}

// An operation has one origin, which names the first of its threads.
static uint8_t new_mark(wf_audit *self, origin from) {
  struct wf_definedness *state = self->definedness;
  self->has_seen_undefined = true;
  if (!self->follows_values) return DEFINED;
  uint64_t *known = wf_map_slot(self->arena, &state->marks, (uint64_t)from.op->id << 1 | from.is_blind);
  if (!*known && state->origins.count < MAX_ORIGINS) {
    *known = FIRST_ORIGIN + state->origins.count;
    WF_PUSH(self->arena, state->origins, from);
  }
  return (uint8_t)*known;
}

static uint8_t read_mark(wf_audit *self, const wf_machine *m, const wf_op *op, wf_role role, uint32_t thread,
                         bool is_sure) {
  const wf_op *pointer = op->args[role];
  const wf_object *blind = self->inquiry->is_blind[op->id] ? only_shared_pointee(m->facts, pointer) : NULL;
  if (blind && !wf_set_has(&self->definedness->touched, blind) &&
      !wf_set_has(&self->definedness->presumed, blind))
    return new_mark(self, (origin){op, blind, 0, thread, true});
  uint64_t bytes = wf_bytes_accessed(m, op, role, thread);
  wf_location at = locate(m, pointer, thread);
  const uint8_t *marks = is_sure && bytes ? marks_at(self, m, at, thread, bytes) : NULL;
  // One defined byte may be all that is used, as of a padded struct.
  if (!marks || memchr(marks, DEFINED, bytes)) return DEFINED;
  return *marks == UNWRITTEN ? new_mark(self, (origin){op, at.object, at.offset, thread, false}) : *marks;
}

static void report(wf_audit *self, const wf_op *use, uint32_t thread, uint8_t mark) {
  const origin *from = &self->definedness->origins.at[mark - FIRST_ORIGIN];
  wf_arena *arena = self->inquiry->arena;
  const char *sink = use->code == WF_OP_BRANCH ? "branch" : use->code == WF_OP_ATOMIC ? "atomic" : "store";
  wf_misuse misuse = {.rule = from->object ? WF_RULE_UNINITIALISED_READ : WF_RULE_WARP_MASK,
                      .op = from->op,
                      .other = use,
                      .thread = wf_audited_thread(self, from->thread),
                      .other_thread = wf_audited_thread(self, thread),
                      .object = from->object};
  if (!from->object)
    wf_add_misuse(self, misuse,
                  "%s shuffles from lane %d here, which takes no part, and such a value reaches %s's %s",
                  misuse.thread, (int)from->offset, misuse.other_thread, sink);
  else if (from->is_blind)
    wf_add_misuse(self, misuse,
                  "'%s' is read here before anything has initialised it, and the value reaches the %s",
                  from->object->name, sink);
  else
    wf_add_misuse(
        self, misuse, "%s reads %s here, which nothing has written, and such a value reaches %s's %s",
        misuse.thread, wf_name_element(arena, from->object, from->offset), misuse.other_thread, sink);
}

// `row` holds the marks. If a sample chose the threads, the real ones may be just those with defined values.
static void check_use(wf_audit *self, const wf_machine *m, const wf_op *use, wf_threads threads) {
  const struct wf_definedness *state = self->definedness;
  bool all_blind = true;
  WF_EACH_THREAD (thread, threads)
    all_blind &= state->row[thread] && state->origins.at[state->row[thread] - FIRST_ORIGIN].is_blind;
  if (!all_blind && !wf_is_sure_with(self, m, use, NULL)) return;
  WF_EACH_THREAD (thread, threads)
    if (state->row[thread]) {
      report(self, use, thread, state->row[thread]);
      return;
    }
}

static void trace_write(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads) {
  struct wf_definedness *state = self->definedness;
  const wf_op *target = op->args[WF_ADDRESS];
  const wf_object_set *objects = wf_pointees(m->facts, target);
  bool initialises = wf_initialises(op);
  if (wf_set_is_empty(objects) &&
      (op->flags & WF_SHARED_ONLY || wf_is_shared_address(wf_get(m, target, threads.at[0]))))
    wf_presume_written(self, &m->facts->in_space[WF_SPACE_SHARED]);
  if (initialises) wf_set_merge(&state->touched, objects);
  if (!is_followed(self, target) || (op->code == WF_OP_ATOMIC && !initialises)) return;
  // The run is exact for as long as loops go on, so later iterations count too.
  wf_doubt doubt =
      wf_both_doubts(wf_doubt_of_running(self->certainty, op), wf_doubt_of(self->certainty, op, target));
  doubt = wf_both_doubts(doubt, wf_doubt_of(self->certainty, op, op->args[WF_COUNT]));
  bool has_extent = op->code != WF_OP_MATRIX && op->code != WF_OP_TILE &&
                    wf_bytes_accessed(m, op, WF_ADDRESS, threads.at[0]);
  if (!has_extent || doubt.kinds & ~WF_DOUBT_TRIPS) {
    if (initialises) wf_presume_written(self, objects);
    return;
  }
  WF_EACH_THREAD (thread, threads) {
    uint64_t bytes = wf_bytes_accessed(m, op, WF_ADDRESS, thread);
    uint8_t *marks = marks_at(self, m, locate(m, target, thread), thread, bytes);
    if (marks) memset(marks, state->row[thread], bytes);
  }
}

static void trace_access(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads) {
  uint8_t *row = self->definedness->row;
  const wf_op *source = wf_read_pointer(op), *target = wf_written_pointer(op);
  wf_role role = op->code == WF_OP_COPY ? WF_SOURCE : WF_ADDRESS;
  // A flag is read until it is set.
  bool reads = op->code <= WF_OP_COPY && is_followed(self, source) &&
               !(op->code == WF_OP_LOAD && wf_has_part(m->slice, op, WF_PART_SIGNALS));
  bool is_sure =
      reads && wf_is_sure_with(self, m, op, source) && wf_is_sure_with(self, m, op, op->args[WF_COUNT]);
  // Without its parts, a run sees only the whole of a vector.
  if (op->flags & (self->follows_values ? WF_WHOLE : WF_PART)) return;
  if (!reads && !self->follows_values && !target) return;
  WF_EACH_THREAD (thread, threads) {
    uint8_t found = reads ? read_mark(self, m, op, role, thread, is_sure) : DEFINED;
    if (op->bits) set_mark(self, m, op, thread, found);
    row[thread] = op->code == WF_OP_COPY ? found : mark_of(self, op->args[WF_VALUE], thread);
  }
  if (!target) return;
  bool is_on_chip = wf_may_point_into(m->facts, target, WF_SPACE_PRIVATE) ||
                    (wf_may_point_into(m->facts, target, WF_SPACE_SHARED) && op->code != WF_OP_ATOMIC);
  if (self->follows_values && !is_on_chip) check_use(self, m, op, threads);
  trace_write(self, m, op, threads);
}

static uint8_t either_mark(const wf_audit *self, const wf_op *op, uint32_t thread) {
  uint8_t mark = DEFINED;
  for (unsigned i = 0; i < WF_ROLES && !mark; ++i) mark = mark_of(self, op->args[i], thread);
  return mark;
}

// `garbage & 0` is defined, and so is `garbage || true`. A sampled operand may be such a mask.
static bool may_absorb(const wf_audit *self, const wf_machine *m, const wf_op *op, const wf_op *mask,
                       uint32_t thread) {
  if (mark_of(self, mask, thread)) return false;
  bool is_factor = op->code == WF_OP_MUL && wf_depends(m->facts, mask) & WF_ON_DATA;
  if (self->certainty->values[mask->id].kinds & ~WF_DOUBT_OF_LOOPS && !is_factor) return true;
  return wf_get(m, mask, thread) == (op->code == WF_OP_OR ? wf_low_mask(op->bits) : 0);
}

static bool is_field(const wf_op *op) {
  return (op->code == WF_OP_SHL || op->code == WF_OP_AND) && wf_is_constant(op->args[1]);
}

// In `garbage << 16 | low`, the defined bits may be all that is used.
static bool packs_defined_bits(const wf_audit *self, const wf_op *op, uint32_t thread) {
  for (unsigned i = 0; i < 2 && op->code == WF_OP_OR; ++i)
    if (is_field(op->args[i]) && !mark_of(self, op->args[!i], thread)) return true;
  return false;
}

// In `garbage > 0 && t < 32`, the second test may settle the result.
static bool is_short_circuit(const wf_op *choice, const wf_op *a, const wf_op *b) {
  return choice->bits == 1 && wf_is_constant(a) != wf_is_constant(b);
}

static uint8_t mark_of_result(const wf_audit *self, const wf_machine *m, const wf_op *op, uint32_t thread,
                              bool chooses_surely) {
  if (op->code == WF_OP_SELECT && !mark_of(self, op->args[0], thread)) {
    uint8_t yes = mark_of(self, op->args[1], thread), no = mark_of(self, op->args[2], thread);
    if (!chooses_surely) return yes && no ? yes : DEFINED;
    return wf_get(m, op->args[0], thread) ? yes : no;
  }
  if (op->code == WF_OP_SELECT && is_short_circuit(op, op->args[1], op->args[2])) return DEFINED;
  if (packs_defined_bits(self, op, thread)) return DEFINED;
  bool masks = op->code == WF_OP_AND || op->code == WF_OP_OR || op->code == WF_OP_MUL;
  if (masks && (may_absorb(self, m, op, op->args[0], thread) || may_absorb(self, m, op, op->args[1], thread)))
    return DEFINED;
  return either_mark(self, op, thread);
}

static void trace_arithmetic(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads) {
  uint8_t *const *values = self->definedness->values;
  bool may_be_marked = values[op->id];
  for (unsigned i = 0; i < 3; ++i) may_be_marked |= op->args[i] && values[op->args[i]->id];
  if (!may_be_marked) return;
  bool chooses_surely = wf_is_sure(self, m, wf_doubt_of(self->certainty, op, op->args[0]));
  WF_EACH_THREAD (thread, threads)
    set_mark(self, m, op, thread, mark_of_result(self, m, op, thread, chooses_surely));
}

// NVIDIA's own reductions count on getting zero from lanes that a mask leaves idle, and from those that a
// block of less than a warp never had.
static bool is_common_practice(const wf_audit *self, uint32_t mask, uint32_t running, uint32_t lane) {
  bool is_idle = !((mask | running) >> lane & 1);
  return !self->inquiry->is_strict && (is_idle || lane >= wf_volume(self->launch->block));
}

static bool names_absent_lane(const wf_machine *m, const wf_op *op, wf_threads threads) {
  WF_EACH_THREAD (thread, threads)
    if (wf_get(m, op->args[WF_MASK], thread) & ~m->live_lanes[thread / WF_WARP_SIZE]) return true;
  return false;
}

static void trace_shuffle(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads) {
  bool is_sure = op->args[WF_MASK] && self->certainty->knows_block && !(op->flags & WF_VALIDITY);
  for (wf_role role = 0; role < WF_ROLES; ++role)
    is_sure &= role == WF_VALUE || wf_is_sure_with(self, m, op, op->args[role]);
  if (is_sure && names_absent_lane(m, op, threads)) is_sure = !wf_may_meet_other_arm(m->facts, op);
  uint32_t running[WF_MAX_BLOCKS * WF_MAX_WARPS] = {0};
  WF_EACH_THREAD (thread, threads) running[thread / WF_WARP_SIZE] |= 1U << thread % WF_WARP_SIZE;
  WF_EACH_THREAD (thread, threads) {
    uint32_t lane = is_sure ? wf_shuffle_source(m, op, thread) : 0, warp = thread / WF_WARP_SIZE;
    uint32_t mask = (uint32_t)wf_get_or(m, op->args[WF_MASK], thread, 0);
    uint8_t mark = DEFINED;
    if (is_sure && (mask & m->live_lanes[warp]) >> lane & 1)
      mark = mark_of(self, op->args[WF_VALUE], warp * WF_WARP_SIZE + lane);
    else if (is_sure && !is_common_practice(self, mask, running[warp], lane))
      mark = new_mark(self, (origin){op, NULL, lane, thread, false});
    set_mark(self, m, op, thread, mark);
  }
}

void wf_trace_undefined(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads) {
  state_of(self);
  if (wf_is_arithmetic(op->code) && self->follows_values)
    trace_arithmetic(self, m, op, threads);
  else if (op->code == WF_OP_SHUFFLE)
    trace_shuffle(self, m, op, threads);
  else if (wf_read_pointer(op) || wf_written_pointer(op))
    trace_access(self, m, op, threads);
}

// `if (s[t] < 0) s[t] = 0;` only replaces the garbage that it tests.
static bool decides_effect(const wf_audit *self, const wf_stakes *stakes, uint8_t mark) {
  const origin *from = &self->definedness->origins.at[mark - FIRST_ORIGIN];
  WF_EACH (effect, stakes->effects)
    if (!from->object || !wf_are_same_value(wf_written_pointer(*effect), wf_read_pointer(from->op)))
      return true;
  return false;
}

static void trace_branch(wf_audit *self, const wf_machine *m, const wf_op *branch, wf_threads threads) {
  const wf_stakes *stakes = wf_stakes_of(self->inquiry, branch->block);
  WF_EACH_THREAD (thread, threads) {
    uint8_t mark = mark_of(self, branch->args[WF_VALUE], thread);
    self->definedness->row[thread] = mark && decides_effect(self, stakes, mark) ? mark : DEFINED;
  }
  check_use(self, m, branch, threads);
}

void wf_trace_undefined_edge(wf_audit *self, const wf_machine *m, const wf_block *from, const wf_block *to,
                             wf_threads threads) {
  if (!self->follows_values) return;
  struct wf_definedness *state = state_of(self);
  const wf_op *branch = wf_terminator(from);
  if (branch->args[WF_VALUE] && state->values[branch->args[WF_VALUE]->id])
    trace_branch(self, m, branch, threads);
  if (!to->phis.count) return;
  // A branch that only picks a value, as in a maximum, passes its garbage on.
  const wf_op *picker = wf_is_header(to) ? NULL : wf_terminator(wf_flow_of(&m->facts->flow, to)->dominator);
  bool is_sure = wf_is_sure(self, m, self->certainty->joins[to->index]);
  if (wf_is_header(to) && wf_is_loose(self->certainty, to->loop))
    is_sure &= wf_counts_iterations(self->certainty, to);
  uint32_t edge = wf_predecessor_index(to, from);
  WF_EACH (phi, to->phis) {
    bool is_picked =
        picker && !is_short_circuit(*phi, (*phi)->incoming[0], (*phi)->incoming[to->predecessors.count - 1]);
    WF_EACH_THREAD (thread, threads) {
      uint8_t mark = is_picked ? mark_of(self, picker->args[WF_VALUE], thread) : DEFINED;
      if (!mark && is_sure) mark = mark_of(self, (*phi)->incoming[edge], thread);
      set_mark(self, m, *phi, thread, mark);
    }
  }
}
