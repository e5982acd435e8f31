// Barriers that count their arrivals. With too few, threads wait for ever. With too many, which phase an
// arrival falls into depends on which warp is faster, and two runs in opposite orders show it:
//
//   if (t == 0) mbarrier_init(&full, 32);
//   if (t < 64) mbarrier_arrive(&full);      the first warp to come ends the phase
#include "detect/misuse/audit.h"

#include <inttypes.h>

// The latest arrival at one barrier.
typedef struct latest {
  wf_arrival arrival;
  uint32_t serial;
  const wf_op *partner; // the latest other operation that arrived there, or null
} latest;

struct wf_phases {
  const struct wf_phases *earlier;
  wf_map counts;   // by barrier and thread: its arrivals so far
  wf_map numbers;  // by barrier, thread and arrival: the phase plus one
  wf_map latest;   // by barrier
  uint32_t serial; // of the operation that is running
};

struct wf_phases *wf_new_phases(wf_arena *arena, const struct wf_phases *earlier) {
  struct wf_phases *phases = WF_NEW(arena, struct wf_phases);
  phases->earlier = earlier;
  return phases;
}

bool wf_has_phases(const struct wf_phases *phases) { return phases->numbers.count != 0; }
void wf_begin_arrivals(wf_audit *self) { ++self->phases->serial; }

static const wf_object *holder_of(const wf_machine *m, uint64_t address) {
  return wf_object_at(&m->program->objects, WF_SHARED_WINDOW + (uint32_t)address);
}

static const char *name_of(const wf_audit *self, const wf_machine *m, const wf_op *op, uint64_t barrier) {
  wf_arena *arena = self->inquiry->arena;
  if (op->code == WF_OP_BARRIER) return wf_format(arena, "barrier %" PRIu64, barrier % WF_BARRIER_IDS);
  const wf_object *object = holder_of(m, barrier);
  if (!object) return "an mbarrier";
  int64_t offset = (int64_t)((barrier - object->base) & wf_low_mask(WF_RANK_SHIFT));
  return wf_format(arena, "the mbarrier %s", wf_name_element(arena, object, offset));
}

static const char *condition_of(const wf_audit *self) {
  return self->test ? "for some contents of the input, " : "";
}

static wf_misuse miscount(const wf_audit *self, const wf_machine *m, wf_arrival arrival) {
  return (wf_misuse){.rule = WF_RULE_BARRIER_COUNT,
                     .op = arrival.op,
                     .thread = wf_audited_thread(self, arrival.thread),
                     .object = arrival.op->code == WF_OP_BARRIER ? NULL : holder_of(m, arrival.barrier)};
}

static uint32_t threads_expected(const wf_machine *m, wf_arrival arrival) {
  return arrival.expected ? arrival.expected
                          : (uint32_t)wf_align_up(wf_volume(m->launch->block), WF_WARP_SIZE);
}

static void compare_with_latest(wf_audit *self, const wf_machine *m, wf_arrival arrival, const latest *last) {
  bool is_named = arrival.op->code == WF_OP_BARRIER, is_same_phase = last->arrival.phase == arrival.phase;
  if (is_named && is_same_phase && threads_expected(m, arrival) != threads_expected(m, last->arrival)) {
    wf_misuse misuse = miscount(self, m, arrival);
    misuse.other = last->arrival.op;
    misuse.other_thread = wf_audited_thread(self, last->arrival.thread);
    wf_add_misuse(self, misuse, "%s%s counts %u threads for %s here, while %s counts %u", condition_of(self),
                  misuse.thread, threads_expected(m, arrival), name_of(self, m, arrival.op, arrival.barrier),
                  misuse.other_thread, threads_expected(m, last->arrival));
  }
  bool is_per_warp = is_named && arrival.expected <= WF_WARP_SIZE;
  if (is_same_phase || last->serial != self->phases->serial || is_per_warp) return;
  wf_add_misuse(
      self, miscount(self, m, arrival),
      "%smore threads arrive here together than the %u that %s counts, so its phase ends without %s",
      condition_of(self), arrival.expected, name_of(self, m, arrival.op, arrival.barrier),
      wf_audited_thread(self, arrival.thread));
}

static void compare_with_plain_order(wf_audit *self, const wf_machine *m, wf_arrival arrival, uint64_t key) {
  struct wf_phases *phases = self->phases;
  key = wf_mix2(key, arrival.thread) >> 1;
  key = wf_mix2(key, (*wf_map_slot(self->arena, &phases->counts, key))++) >> 1;
  if (!phases->earlier) *wf_map_slot(self->arena, &phases->numbers, key) = arrival.phase + 1;
  uint32_t found = phases->earlier ? (uint32_t)wf_map_get(&phases->earlier->numbers, key) : 0;
  if (!found || found - 1 == arrival.phase) return;
  uint32_t plain = found - 1;
  wf_misuse misuse = miscount(self, m, arrival);
  wf_add_misuse(self, misuse,
                "%s%s reaches %s here in phase %u or in phase %u, as warps are faster or slower: a phase can "
                "end after its %u arrivals without this one",
                condition_of(self), misuse.thread, name_of(self, m, arrival.op, arrival.barrier),
                WF_MIN(plain, arrival.phase), WF_MAX(plain, arrival.phase), arrival.expected);
}

static uint64_t key_of(const wf_machine *m, const wf_op *op, uint64_t barrier, uint32_t thread) {
  if (op->code == WF_OP_BARRIER) return wf_mix2(barrier % WF_BARRIER_IDS, 1 + thread / m->stride) >> 1;
  return wf_mix2(barrier & UINT32_MAX, 0) >> 1;
}

void wf_check_count(wf_audit *self, const wf_machine *m, wf_arrival arrival) {
  bool is_named = arrival.op->code == WF_OP_BARRIER;
  if (!m->slice->has_counts) return;
  uint64_t key = key_of(m, arrival.op, arrival.barrier, arrival.thread);
  uint64_t *slot = wf_map_slot(self->arena, &self->phases->latest, key);
  if (*slot)
    compare_with_latest(self, m, arrival, (const latest *)(uintptr_t)*slot);
  else
    *slot = (uintptr_t)WF_NEW(self->arena, latest);
  latest *last = (latest *)(uintptr_t)*slot;
  *last = (latest){arrival, self->phases->serial,
                   last->arrival.op == arrival.op ? last->partner : last->arrival.op};
  if (!is_named || arrival.expected > WF_WARP_SIZE) compare_with_plain_order(self, m, arrival, key);
}

// A group that cannot go on.
typedef struct waiter {
  const wf_op *op;
  uint32_t thread;
  uint64_t barrier;
  wf_tally tally;
  const wf_iteration *iteration;
} waiter;

// The load that a loop repeats until a flag in shared memory is set, or null.
static const wf_op *flag_read_of(const wf_machine *m, const wf_loop *loop) {
  if (!loop || !m->slice->loops[loop->id].spins || m->slice->loops[loop->id].spins_on_global) return NULL;
  for (uint32_t i = loop->header->index; i <= loop->last->index; ++i)
    WF_EACH (op, m->program->blocks.at[i]->ops)
      if ((*op)->code == WF_OP_LOAD && wf_has_part(m->slice, *op, WF_PART_POLLS)) return *op;
  return NULL;
}

static waiter waiter_of(const wf_machine *m, const wf_group *group) {
  waiter found = {.op = group->block->ops.at[group->index],
                  .thread = group->threads.at[0],
                  .iteration = group->iteration};
  const wf_op *flag = flag_read_of(m, group->block->loop);
  if (flag) {
    found.op = flag;
  } else if (found.op->code == WF_OP_BARRIER) {
    found.barrier = wf_get(m, found.op->args[WF_ADDRESS], found.thread);
    found.tally = wf_tally_barrier(m, found.thread / m->stride, found.barrier);
  } else if (found.op->args[WF_MBARRIER]) {
    found.barrier = wf_get(m, found.op->args[WF_MBARRIER], found.thread);
    found.tally = wf_tally_mbarrier(m, found.barrier);
  }
  return found;
}

static bool is_counted(const waiter *at) { return at->op->args[WF_MBARRIER] || at->op->args[WF_COUNT]; }

// A phase that is half done is nearer to the cause than one that merely waits for it.
static unsigned blame(const waiter *at) {
  if (!is_counted(at)) return at->op->code == WF_OP_LOAD;
  return 1 + (!at->tally.exists || at->tally.arrived || at->tally.bytes);
}

static const char *what_is_missing(const wf_audit *self, const wf_machine *m, const waiter *at) {
  wf_arena *arena = self->inquiry->arena;
  if (at->op->code == WF_OP_LOAD) return "for a flag that no thread gets to set";
  if (at->op->code == WF_OP_CLUSTER_WAIT) return "for threads of the cluster that never arrive";
  const char *name = name_of(self, m, at->op, at->barrier);
  const wf_tally *tally = &at->tally;
  if (!is_counted(at)) return wf_format(arena, "at %s for the rest of its block", name);
  if (at->op->code == WF_OP_BARRIER)
    return wf_format(arena, "at %s, which counts %" PRId64 " threads and gets %" PRId64, name,
                     tally->expected, tally->arrived);
  if (!tally->exists) return wf_format(arena, "on %s, which nothing initialises", name);
  if (tally->arrived == tally->expected && tally->bytes)
    return wf_format(arena, "on %s, whose phase %u gets %lld bytes %s than it expects", name, tally->phase,
                     llabs(tally->bytes), tally->bytes > 0 ? "fewer" : "more");
  return wf_format(arena, "on %s, whose phase %u gets %" PRId64 " of its %" PRId64 " arrivals", name,
                   tally->phase, tally->arrived, tally->expected);
}

static bool is_fed_by_open_loop(const wf_audit *self, const wf_machine *m, const waiter *at) {
  uint64_t key = key_of(m, at->op, at->barrier, at->thread);
  const latest *last = (const latest *)(uintptr_t)wf_map_get(&self->phases->latest, key);
  const wf_op *signal = !last ? NULL : last->arrival.op == at->op ? last->partner : last->arrival.op;
  for (const wf_loop *loop = signal ? signal->block->loop : NULL; loop; loop = loop->parent)
    if (wf_is_loose(self->certainty, loop)) return true;
  return false;
}

// In `for (k = 0; k < n; ++k) wait(&ready[k]);`, running out of mbarriers, or of a fixed number of signals,
// only shows how large n may be.
static bool has_outrun_its_signals(const wf_audit *self, const wf_scheduler *scheduler, const waiter *worst) {
  if (!wf_may_never_come(self, worst->iteration)) return false;
  if (worst->op->args[WF_MBARRIER] && !worst->tally.exists) return true;
  WF_EACH (group, scheduler->groups) {
    waiter at = waiter_of(&scheduler->m, group);
    if (is_counted(&at) && is_fed_by_open_loop(self, &scheduler->m, &at)) return false;
  }
  return true;
}

void wf_check_hang(wf_audit *self, const wf_scheduler *scheduler) {
  const wf_machine *m = &scheduler->m;
  waiter worst = waiter_of(m, &scheduler->groups.at[0]), other = {0};
  WF_EACH (group, scheduler->groups) {
    waiter at = waiter_of(m, group);
    // Masks and flags in global memory are given up on, so a wait for one proves nothing.
    if (!wf_spans_warps(at.op) && !at.op->args[WF_MBARRIER] && !flag_read_of(m, group->block->loop)) return;
    if (blame(&at) > blame(&worst)) worst = at;
  }
  if (has_outrun_its_signals(self, scheduler, &worst)) return;
  WF_EACH (group, scheduler->groups)
    if (!other.op && waiter_of(m, group).op != worst.op) other = waiter_of(m, group);
  // Whole groups that wait for each other have the right counts, in the wrong order.
  bool is_cycle = other.op && worst.op->code == WF_OP_BARRIER &&
                  worst.tally.expected <= (int64_t)wf_align_up(wf_volume(m->launch->block), WF_WARP_SIZE);
  bool is_short = blame(&worst) == 2 && worst.tally.exists && !is_cycle;
  wf_misuse misuse = {.rule = is_short ? WF_RULE_BARRIER_COUNT : WF_RULE_DEADLOCK,
                      .op = worst.op,
                      .other = other.op,
                      .thread = wf_audited_thread(self, worst.thread),
                      .other_thread = other.op ? wf_audited_thread(self, other.thread) : NULL,
                      .object = worst.op->args[WF_MBARRIER] ? holder_of(m, worst.barrier) : NULL};
  const char *rest = other.op ? wf_format(self->inquiry->arena, ", while %s waits", misuse.other_thread)
                     : m->live == m->blocks * wf_volume(m->launch->block) ? ""
                                                                          : "; the other threads have exited";
  wf_add_misuse(self, misuse, "%s%s waits here for ever %s%s", condition_of(self), misuse.thread,
                what_is_missing(self, m, &worst), rest);
}

void wf_check_ending(wf_audit *self, const wf_trace *trace) {
  if (self->is_astray || trace->ending != WF_END_MISCOUNT) return;
  wf_add_misuse(self, (wf_misuse){.rule = WF_RULE_BARRIER_COUNT, .op = trace->ended_at}, "%s%s",
                condition_of(self),
                trace->ended_at->code == WF_OP_CLUSTER_ARRIVE
                    ? "a thread arrives at the cluster's barrier again here before it has waited"
                    : "an mbarrier gets more arrivals here than its phase still expects");
}

// These are wrong in every launch that comes to them.
void wf_check_stated_counts(wf_audit *self) {
  const wf_facts *facts = self->inquiry->facts;
  uint64_t most = wf_align_up(wf_max_threads(facts->program), WF_WARP_SIZE);
  // A warp that arrives without waiting can come again, and counts twice.
  WF_EACH (op, facts->program->ops)
    if ((*op)->code == WF_OP_BARRIER && (*op)->variant == WF_BARRIER_ARRIVE) most = UINT64_MAX;
  WF_EACH (op, facts->program->ops) {
    const wf_op *count = (*op)->args[WF_COUNT];
    if ((*op)->code != WF_OP_BARRIER || !wf_is_constant(count) || wf_control_of(facts, *op)) continue;
    wf_misuse misuse = {.rule = WF_RULE_BARRIER_COUNT, .op = *op};
    if (count->number > most)
      wf_add_misuse(self, misuse, "this barrier counts %" PRIu64 " threads, and a block has at most %" PRIu64,
                    count->number, most);
    else if (count->number % WF_WARP_SIZE)
      wf_add_misuse(self, misuse,
                    "this barrier counts %" PRIu64 " threads, which is no number of whole warps",
                    count->number);
  }
}
