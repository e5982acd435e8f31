// Runs each known launch under watch. Arguments that the launch leaves open, and all data, are samples in
// such a run too, so a fault counts only if analysis/certainty shows that no sample had a say in it:
//
//   out[t] = s[t + 1];                  out of bounds in a block of 128, whatever the inputs
//   if (t < n) out[t] = s[t + 1];       n may never reach 128
#include "detect/misuse/audit.h"

#include "import/known_launches.h"
#include "import/source.h"

#include <inttypes.h>

enum {
  MAX_LAUNCHES = 4,
  HURRY_STEPS = 1 << 20, // after these, every loop is cut short
  MAX_STEPS = 8 << 20,   // of one run
  MAX_KERNEL_STEPS = 32 << 20,
  LARGE_SIZE = 1 << 14,
  DRAWS = 3, // of data, where a test of it decides a handshake or a mask
};

static bool is_handshake(const wf_op *op) {
  return wf_spans_warps(op) || op->args[WF_MBARRIER] || op->code == WF_OP_EXIT;
}

// As the store of `if (a && b) *out = 1;` is after the test of `a`. An inner loop's own test is none.
static bool is_behind_another_test(const wf_flow *flow, const wf_block *branch, const wf_block *block) {
  WF_EACH (test, wf_flow_of(flow, block)->controllers) {
    const wf_loop *left = wf_flow_of(flow, *test)->left;
    bool is_inner_loop = left && !wf_loop_contains(left, branch);
    if ((*test)->index > branch->index && (*test)->index < block->index && !is_inner_loop) return true;
  }
  return false;
}

const wf_stakes *wf_stakes_of(wf_inquiry *inquiry, const wf_block *branch) {
  wf_stakes **known = &inquiry->stakes[branch->index];
  if (*known) return *known;
  wf_stakes *stakes = *known = WF_NEW(inquiry->arena, wf_stakes);
  const wf_facts *facts = inquiry->facts;
  WF_EACH (block, wf_flow_of(&facts->flow, branch)->region) {
    bool is_direct = (*block)->index > branch->index && !is_behind_another_test(&facts->flow, branch, *block);
    WF_EACH (op, (*block)->ops) {
      const wf_op *target = wf_written_pointer(*op);
      if (target && wf_initialises(*op)) wf_set_merge(&stakes->initialised, wf_pointees(facts, target));
      bool is_store = target && !wf_may_point_into(facts, target, WF_SPACE_PRIVATE);
      if ((is_direct || *block == branch) && (is_store || is_handshake(*op)))
        WF_PUSH(inquiry->arena, stakes->effects, *op);
      stakes->has_handshake |= is_handshake(*op);
      stakes->has_block_barrier |= (*op)->code == WF_OP_BARRIER && !(*op)->args[WF_COUNT];
    }
  }
  return stakes;
}

bool wf_may_never_come(const wf_audit *self, const wf_iteration *iteration) {
  for (const wf_iteration *at = iteration; at; at = at->outer)
    if (at->count && wf_is_loose(self->certainty, at->loop)) return true;
  return false;
}

bool wf_is_sure(const wf_audit *self, const wf_machine *m, wf_doubt doubt) {
  if (doubt.kinds & ~WF_DOUBT_OF_LOOPS) return false;
  return !doubt.kinds || !wf_may_never_come(self, m->moment.iteration);
}

bool wf_is_sure_with(const wf_audit *self, const wf_machine *m, const wf_op *op, const wf_op *operand) {
  return wf_is_sure(self, m, wf_doubt_of_running(self->certainty, op)) &&
         wf_is_sure(self, m, wf_doubt_of(self->certainty, op, operand));
}

const char *wf_audited_thread(const wf_audit *self, uint32_t thread) {
  return wf_thread_name(self->inquiry->arena, self->launch, thread);
}

const char *wf_name_element(wf_arena *arena, const wf_object *object, int64_t offset) {
  int64_t size = (int64_t)object->element;
  if (size && offset % size == 0) return wf_format(arena, "'%s[%" PRId64 "]'", object->name, offset / size);
  return offset ? wf_format(arena, "byte %" PRId64 " of '%s'", offset, object->name)
                : wf_format(arena, "'%s'", object->name);
}

void wf_add_misuse(wf_audit *self, wf_misuse misuse, const char *format, ...) {
  wf_inquiry *inquiry = self->inquiry;
  // One broken barrier upsets all that follow.
  WF_EACH (known, inquiry->found.list)
    if ((known->rule == misuse.rule && wf_same_statement(known->op, misuse.op)) ||
        (wf_breaks_synchronisation(known) && wf_breaks_synchronisation(&misuse)))
      return;
  va_list arguments;
  va_start(arguments, format);
  misuse.text = wf_vformat(inquiry->arena, format, arguments);
  va_end(arguments);
  if (self->launch) memcpy(misuse.block, self->launch->block, sizeof misuse.block);
  WF_PUSH(inquiry->arena, inquiry->found.list, misuse);
}

// The source provides for both outcomes of a test, so one test of data may decide handshakes. Two may be
// related in a way that only the caller knows.
static void let_decide_handshakes(wf_audit *self, const wf_machine *m, wf_doubt doubt) {
  if (doubt.kinds & WF_DOUBT_CHOICE && !self->test) self->test = doubt.test;
  if (doubt.test == self->test) doubt.kinds &= ~WF_DOUBT_CHOICE;
  doubt.kinds &= ~WF_DOUBT_TRIPS;
  self->is_astray |= !wf_is_sure(self, m, doubt);
}

static void before(wf_watcher *watcher, wf_machine *m, const wf_op *op, wf_threads threads) {
  wf_audit *self = (wf_audit *)watcher;
  if (!is_handshake(op)) return;
  wf_doubt doubt = wf_doubt_of(self->certainty, op, op->guard);
  if (op->code == WF_OP_BARRIER || op->code == WF_OP_EXIT)
    self->has_parted |= doubt.kinds & ~WF_DOUBT_TRIPS && threads.count != m->live;
  for (wf_role role = 0; role < WF_ROLES; ++role) {
    bool is_payload = op->code == WF_OP_BARRIER ? role == WF_VALUE : role == WF_ADDRESS || role == WF_SOURCE;
    if (!is_payload) doubt = wf_both_doubts(doubt, wf_doubt_of(self->certainty, op, op->args[role]));
  }
  let_decide_handshakes(self, m, doubt);
  if (op->code == WF_OP_BARRIER)
    self->has_parted |= !wf_is_sure(self, m, self->certainty->values[op->args[WF_ADDRESS]->id]);
  wf_begin_arrivals(self);
}

static void after(wf_watcher *watcher, wf_machine *m, const wf_op *op, wf_threads threads) {
  wf_audit *self = (wf_audit *)watcher;
  if (!threads.count) return;
  // A hang is certain only if even a plain store wakes the loops that poll.
  m->progress += (wf_handshake_of(&m->slice->handshakes, op) & WF_SETS_FLAG) != 0;
  if (wf_is_exchange(op->code) || op->code == WF_OP_WARP_BARRIER) wf_check_mask(self, m, op, threads);
  if (wf_is_access(op->code) || op->args[WF_MBARRIER]) wf_check_bounds(self, m, op, threads);
  wf_trace_undefined(self, m, op, threads);
}

static void hurry(wf_audit *self) {
  self->is_hurried = true;
  WF_EACH (loop, self->inquiry->facts->program->loops) {
    wf_loop_kind *kind = &self->slice->loops[(*loop)->id];
    kind->steady = kind->open || kind->synchronises || kind->nests;
    kind->paired = false;
  }
}

// A branch that went the way that a sample chose.
static void note_decision(wf_audit *self, const wf_machine *m, const wf_block *from, wf_threads threads,
                          wf_doubt doubt) {
  const wf_stakes *stakes = wf_stakes_of(self->inquiry, from);
  bool leaves_loop = from->loop && wf_flow_of(&m->facts->flow, from)->left;
  bool polls = leaves_loop && self->slice->handshakes.polls[from->loop->id];
  wf_presume_written(self, &stakes->initialised);
  if (stakes->has_handshake || polls)
    let_decide_handshakes(self, m, leaves_loop ? (wf_doubt){WF_DOUBT_ANY, 0} : doubt);
  if (!stakes->has_block_barrier || threads.count == m->live) return;
  bool may_be_ragged = !self->launch->known || !self->launch->known->has_even_size;
  bool is_bound = may_be_ragged && !leaves_loop && (doubt.kinds & ~WF_DOUBT_TRIPS) == WF_DOUBT_BOUND;
  *(is_bound ? &self->has_used_bound : &self->has_parted) = true;
}

static void edge(wf_watcher *watcher, wf_machine *m, const wf_block *from, const wf_block *to,
                 wf_threads threads) {
  wf_audit *self = (wf_audit *)watcher;
  const wf_op *branch = wf_terminator(from), *condition = branch->args[WF_VALUE];
  if (!self->is_hurried && m->trace->steps > HURRY_STEPS) hurry(self);
  if (condition && wf_has_part(m->slice, branch, WF_PART_RUNS)) {
    bool is_forced = false, stays = from->loop && wf_loop_contains(from->loop, to);
    WF_EACH_THREAD (thread, threads) {
      uint64_t choice = wf_get(m, condition, thread);
      is_forced |= choice >= from->successors.count || from->successors.at[choice] != to;
    }
    if (is_forced && (stays || !from->loop)) {
      wf_end(m, WF_END_LONG_LOOP, 0);
      return;
    }
    if (is_forced) wf_doubt_loop(self->certainty, from->loop);
    wf_doubt doubt = is_forced ? (wf_doubt){WF_DOUBT_ANY, 0} : self->certainty->values[branch->id];
    // A loop that goes on does so for every size from there up.
    bool goes_on = stays && wf_counts_iterations(self->certainty, from);
    doubt.kinds &= ~WF_DOUBT_TRIPS;
    if (!goes_on && !wf_is_sure(self, m, doubt)) note_decision(self, m, from, threads, doubt);
  }
  wf_trace_undefined_edge(self, m, from, to, threads);
}

static void arrival(wf_watcher *watcher, wf_machine *m, wf_arrival arrival) {
  wf_audit *self = (wf_audit *)watcher;
  if (!arrival.expected && arrival.op->code == WF_OP_BARRIER) wf_note_pairing(self, m, arrival);
  if (!self->is_astray) wf_check_count(self, m, arrival);
}

static void standstill(wf_watcher *watcher, wf_scheduler *scheduler) {
  wf_audit *self = (wf_audit *)watcher;
  if (!scheduler->m.trace->nudges) wf_check_absent_lanes(self, scheduler);
  if (!self->is_astray) wf_check_hang(self, scheduler);
  self->is_astray = self->has_parted = true;
}

static bool touches(const wf_facts *facts, const wf_op *op, wf_space space) {
  wf_object_set touched = wf_objects_touched(facts, op);
  return wf_is_access(op->code) && wf_sets_meet(&touched, &facts->in_space[space]);
}

// To follow undefined values, a run must visit every operation. It need not compute them.
static bool only_passes_values(const wf_op *op) {
  return op->code <= WF_OP_MAP_RANK || wf_is_exchange(op->code) ||
         (op->code >= WF_OP_LOAD && op->code <= WF_OP_FILL);
}

static wf_slice *take_slice(const wf_audit *self) {
  const wf_facts *facts = self->inquiry->facts;
  wf_ops values = {0}, effects = {0};
  WF_EACH (entry, facts->program->ops) {
    wf_op *op = *entry;
    bool is_traced = op->code == WF_OP_BRANCH || touches(facts, op, WF_SPACE_PRIVATE);
    if (touches(facts, op, WF_SPACE_SHARED) || (self->follows_values && is_traced))
      WF_PUSH(self->arena, effects, op);
    if (self->follows_values && op->code == WF_OP_SELECT) WF_PUSH(self->arena, values, op->args[0]);
    if (self->follows_values && op->guard) WF_PUSH(self->arena, values, op->guard);
    if (self->follows_values && (op->code == WF_OP_AND || op->code == WF_OP_OR || op->code == WF_OP_MUL))
      for (unsigned i = 0; i < 2; ++i)
        if (op->code == WF_OP_MUL || !(self->certainty->values[op->args[i]->id].kinds & ~WF_DOUBT_OF_LOOPS))
          WF_PUSH(self->arena, values, op->args[i]);
    if (!wf_is_exchange(op->code)) continue;
    wf_op *needed[] = {op->args[WF_MASK], op->args[WF_SOURCE], op->args[WF_COUNT], op->guard,
                       wf_terminator(op->block)};
    for (unsigned i = 0; i < WF_COUNT_OF(needed); ++i) WF_PUSH(self->arena, values, needed[i]);
  }
  wf_slice *slice = wf_reslice(self->arena, self->inquiry->whole, values, effects);
  WF_EACH (op, facts->program->ops)
    if (wf_is_exchange((*op)->code) || (self->follows_values && only_passes_values(*op)))
      slice->parts[(*op)->id] |= WF_PART_RUNS;
  WF_EACH (loop, facts->program->loops) {
    wf_loop_kind *kind = &slice->loops[(*loop)->id];
    kind->open = !kind->spins && wf_is_loose(self->certainty, *loop);
    kind->steady = kind->open && !kind->spins;
  }
  return slice;
}

typedef struct plan {
  wf_launch launch;
  bool knows_block, follows_values;
  const struct wf_phases *plain_phases; // set for a run in the opposite order
} plan;

// What it returns lives in `arena`.
static wf_audit *run(wf_inquiry *inquiry, wf_arena *arena, plan how) {
  wf_audit *self = WF_NEW(arena, wf_audit);
  wf_launch *launch = wf_copy(arena, &how.launch, sizeof *launch);
  launch->watcher = &self->watcher;
  *self = (wf_audit){.watcher = {before, after, edge, arrival, standstill, how.plain_phases != NULL},
                     .arena = arena,
                     .inquiry = inquiry,
                     .certainty = wf_analyse_certainty(arena, inquiry->whole, launch->known, how.knows_block),
                     .launch = launch,
                     .is_astray = !how.knows_block,
                     .phases = wf_new_phases(arena, how.plain_phases),
                     .follows_values = how.follows_values};
  WF_EACH (op, inquiry->facts->program->ops) self->is_astray |= (*op)->code == WF_OP_UNKNOWN;
  self->has_parted = self->is_astray;
  if (inquiry->found.steps > MAX_KERNEL_STEPS) return self;
  self->slice = take_slice(self);
  const wf_trace *trace = wf_run(arena, self->slice, launch, NULL, MAX_STEPS);
  inquiry->found.steps += trace->steps;
  wf_check_pairings(self, trace);
  wf_check_ending(self, trace);
  return self;
}

// A block barrier under a bounds check, with another to come for the threads that fail it.
static bool may_skip_barrier(wf_inquiry *inquiry, const wf_certainty *certainty) {
  const wf_program *program = inquiry->facts->program;
  wf_arena arena = {0};
  bool *leads_to_barrier = WF_NEW_ARRAY(&arena, bool, program->blocks.count), found = false;
  WF_EACH (op, program->ops) leads_to_barrier[(*op)->block->index] |= (*op)->code == WF_OP_BARRIER;
  wf_mark_reachable(program, leads_to_barrier, false);
  WF_EACH (block, program->blocks) {
    const wf_op *branch = wf_terminator(*block);
    if (!(certainty->values[branch->id].kinds & WF_DOUBT_BOUND) ||
        !(wf_depends(inquiry->facts, branch) & WF_ON_THREAD))
      continue;
    bool all_go_on = true;
    WF_EACH (next, (*block)->successors) all_go_on &= leads_to_barrier[(*next)->index];
    found |= all_go_on && wf_stakes_of(inquiry, *block)->has_block_barrier;
  }
  wf_arena_free(&arena);
  return found;
}

static bool has_chosen_mask(const wf_certainty *certainty) {
  WF_EACH (op, certainty->facts->program->ops) {
    unsigned kinds = wf_doubt_of(certainty, *op, (*op)->args[WF_MASK]).kinds;
    if ((wf_is_exchange((*op)->code) || (*op)->code == WF_OP_WARP_BARRIER) &&
        (kinds & ~WF_DOUBT_OF_LOOPS) == WF_DOUBT_CHOICE)
      return true;
  }
  return false;
}

static void run_once(wf_inquiry *inquiry, plan how) {
  wf_arena arena = {0};
  run(inquiry, &arena, how);
  wf_arena_free(&arena);
}

static void audit_block(wf_inquiry *inquiry, plan how) {
  static const uint64_t SMALL_SIZES[] = {1, 37};
  wf_arena arena = {0};
  const wf_audit *first = run(inquiry, &arena, how);
  plan other = how;
  other.follows_values = true;
  if (first->has_seen_undefined) run_once(inquiry, other);
  other = how;
  other.plain_phases = first->phases;
  if (wf_has_phases(first->phases)) run_once(inquiry, other);
  other = how;
  if (first->test || has_chosen_mask(first->certainty))
    while (++other.launch.seed < DRAWS) run_once(inquiry, other);
  other = how;
  bool may_skip = how.knows_block && may_skip_barrier(inquiry, first->certainty);
  for (unsigned i = 0; may_skip && i < WF_COUNT_OF(SMALL_SIZES); ++i) {
    other.launch.scale = SMALL_SIZES[i];
    run_once(inquiry, other);
  }
  wf_arena_free(&arena);
}

static void set_arguments(wf_arena *arena, const wf_program *program, wf_launch *launch) {
  WF_EACH (op, program->blocks.at[0]->ops) {
    const wf_known_argument *known =
        (*op)->code == WF_OP_ARGUMENT ? wf_known_argument_of(program, launch->known, *op) : NULL;
    if (!known) continue;
    uint64_t value = known->kind == WF_ARGUMENT_BLOCK_SIZE ? launch->block[known->value] : known->value;
    *launch = wf_with_setting(arena, launch, *op, value);
  }
}

// The last block of a known grid is where the data runs out. Returns false if it is no different.
static bool move_to_last_block(const wf_inquiry *inquiry, wf_launch *launch) {
  const wf_facts *facts = inquiry->facts;
  bool matters = false, has_moved = false;
  WF_EACH (op, facts->program->ops) {
    bool is_shared = touches(facts, *op, WF_SPACE_SHARED);
    if (!is_shared && !wf_is_synchronisation((*op)->code) && !wf_is_exchange((*op)->code)) continue;
    unsigned operand = wf_depends(facts, (*op)->args[is_shared ? WF_ADDRESS : WF_MASK]);
    matters |= (wf_control_of(facts, *op) | operand) & WF_ON_BLOCK;
  }
  WF_EACH (op, facts->program->blocks.at[0]->ops) {
    unsigned axis = (*op)->variant - WF_BLOCK_X;
    if ((*op)->code != WF_OP_SPECIAL || axis >= 3 || wf_known_grid(launch, axis) <= launch->blocks[axis])
      continue;
    *launch =
        wf_with_setting(inquiry->arena, launch, *op, wf_known_grid(launch, axis) - launch->blocks[axis]);
    has_moved = true;
  }
  return matters && has_moved;
}

static bool has_blind_read(const wf_inquiry *inquiry) {
  return memchr(inquiry->is_blind, true, inquiry->facts->count) != NULL;
}

static void audit_launch(wf_inquiry *inquiry, const wf_known_launch *known) {
  const wf_program *program = inquiry->facts->program;
  const wf_annotations *stated = &program->annotations;
  const unsigned *block = stated->block[0] || !known ? stated->block : known->block;
  const unsigned *cluster = stated->cluster[0] || !known ? stated->cluster : known->cluster;
  plan how = {.launch = {.block = {WF_WARP_SIZE, 1, 1},
                         .blocks = {1, 1, 1},
                         .clustered = inquiry->whole->uses_cluster,
                         .known = known,
                         .scale = LARGE_SIZE,
                         .patience = 1,
                         .records_nothing = true},
              .knows_block = wf_volume(block) != 0};
  if (how.launch.clustered && (!wf_volume(cluster) || wf_volume(cluster) > WF_MAX_BLOCKS)) return;
  if (!how.knows_block && !has_blind_read(inquiry)) return;
  if (how.launch.clustered) memcpy(how.launch.blocks, cluster, sizeof how.launch.blocks);
  if (how.knows_block) memcpy(how.launch.block, block, sizeof how.launch.block);
  if (known) set_arguments(inquiry->arena, program, &how.launch);
  audit_block(inquiry, how);
  if (how.knows_block && move_to_last_block(inquiry, &how.launch)) audit_block(inquiry, how);
}

static bool are_alike(const wf_known_launch *a, const wf_known_launch *b) {
  bool same =
      memcmp(a->block, b->block, sizeof a->block) == 0 && memcmp(a->grid, b->grid, sizeof a->grid) == 0 &&
      memcmp(a->cluster, b->cluster, sizeof a->cluster) == 0 && a->arguments.count == b->arguments.count;
  for (uint32_t i = 0; same && i < a->arguments.count; ++i)
    same = a->arguments.at[i].index == b->arguments.at[i].index &&
           a->arguments.at[i].value == b->arguments.at[i].value;
  return same;
}

static bool can_be_misused(const wf_facts *facts) {
  WF_EACH (op, facts->program->ops)
    if (wf_spans_warps(*op) || wf_is_exchange((*op)->code) || (*op)->code == WF_OP_WARP_BARRIER) return true;
  return !wf_set_is_empty(&facts->in_space[WF_SPACE_SHARED]);
}

wf_misuses wf_find_misuses(wf_arena *arena, const wf_slice *slice, const wf_hazards *races,
                           const wf_object_set *unchecked, bool is_strict) {
  const wf_facts *facts = slice->facts;
  const wf_annotations *stated = &facts->program->annotations;
  if (!can_be_misused(facts)) return (wf_misuses){0};
  wf_inquiry inquiry = {.arena = arena,
                        .whole = slice,
                        .facts = facts,
                        .races = races,
                        .unchecked = unchecked,
                        .is_strict = is_strict,
                        .stakes = WF_NEW_ARRAY(arena, wf_stakes *, facts->program->blocks.count),
                        .is_blind = wf_find_blind_reads(arena, facts)};
  if (!stated->launches.count) audit_launch(&inquiry, NULL);
  for (uint32_t i = 0, done = 0; i < stated->launches.count && done < MAX_LAUNCHES; ++i) {
    bool is_new = true;
    for (uint32_t k = 0; k < i; ++k) is_new &= !are_alike(&stated->launches.at[k], &stated->launches.at[i]);
    if (is_new) audit_launch(&inquiry, &stated->launches.at[i]);
    done += is_new;
  }
  wf_check_stated_counts(&(wf_audit){.inquiry = &inquiry});
  return inquiry.found;
}
