// Where the hazard engine can order two accesses, it orders them as the program reads, so lifetimes in
// program order hold. Two things escape that order: the arms of a branch that splits the threads, and a wait
// that some threads sit in while others run ahead to the signal.
#include "pack/conflicts.h"

#include "analysis/handshakes.h"
#include "pack/lifetimes.h"
#include "support/vectorise.h"

enum { MAX_EFFORT = 1 << 28 };

typedef struct finder {
  wf_usage *usage;
  wf_timeline *timeline;
  const wf_joins *joins;
  wf_thread_scope group;
  wf_conflicts conflicts;
  bool has_fixed_teams; // each thread uses one named barrier throughout, and always waits on it
  wf_handshakes handshakes;
  wf_steps barriers;      // at which the whole group meets
  wf_steps before_signal; // from which a signal can be reached before such a barrier
} finder;

static void set_pair(const wf_usage *usage, bool *matrix, size_t a, size_t b) {
  const size_t count = usage->variables.count;
  if (a != b) matrix[(a * count) + b] = matrix[(b * count) + a] = true;
}

// The compiler does not vectorise a loop over `bool`.
WF_VECTORISED static bool have_common_byte(const unsigned char *a, const unsigned char *b, size_t count) {
  unsigned char common = 0;
  for (size_t i = 0; i < count; ++i) common |= a[i] & b[i];
  return common;
}

static bool meet(const finder *f, const bool *a, const bool *b) {
  f->timeline->effort += f->timeline->steps.count / sizeof(uint64_t);
  return have_common_byte((const unsigned char *)a, (const unsigned char *)b, f->timeline->steps.count);
}

static bool is_exhausted(const finder *f) { return f->timeline->effort > MAX_EFFORT; }

// Only a variable that peers access feels what other blocks do.
static bool is_concerned(const finder *f, size_t a, size_t b) {
  const wf_variable *variables = f->usage->variables.at;
  return f->group == WF_WITHIN_BLOCK || variables[a].is_remote || variables[b].is_remote;
}

// Some threads may be at steps `here` while others are at steps `there`.
static void add_concurrent(const finder *f, const bool *here, const bool *there) {
  const wf_variables *variables = &f->usage->variables;
  WF_VEC(size_t) present = {0};
  for (size_t a = 0; a < variables->count; ++a)
    if (meet(f, variables->at[a].busy, here)) WF_PUSH(f->timeline->arena, present, a);
  for (size_t b = 0; b < variables->count && present.count; ++b)
    if (meet(f, variables->at[b].busy, there))
      WF_EACH (a, present)
        if (is_concerned(f, *a, b)) set_pair(f->usage, f->conflicts.live, *a, b);
}

// The steps from `start` up to block `join`, in this iteration of the loops around `fork`.
static wf_steps steps_until(const finder *f, const wf_block *start, const wf_block *fork) {
  const wf_timeline *timeline = f->timeline;
  const wf_block *join = f->joins->of[fork->index];
  const uint32_t end = join ? join->index : timeline->program->blocks.count;
  wf_steps steps = wf_no_steps(f->timeline);
  if (start->index > fork->index && start->index < end) steps[timeline->block_start[start->index]] = true;
  for (uint32_t i = start->index; i < end; ++i) {
    if (!steps[timeline->block_start[i]]) continue;
    const wf_block *block = timeline->program->blocks.at[i];
    memset(steps + timeline->block_start[i], true, timeline->block_start[i + 1] - timeline->block_start[i]);
    WF_EACH (next, block->successors) {
      // A back edge leads on to wherever its loop is left.
      const bool is_inner = wf_goes_back(block, *next) && !wf_loop_contains((*next)->loop, fork);
      const wf_blocks targets = is_inner ? f->joins->exits[(*next)->loop->id] : (wf_blocks){next, 1, 1};
      WF_EACH (target, targets)
        if ((*target)->index > i && (*target)->index < end)
          steps[timeline->block_start[(*target)->index]] = true;
    }
  }
  return steps;
}

static wf_steps without(const finder *f, const bool *steps, const bool *removed) {
  wf_steps rest = wf_no_steps(f->timeline);
  for (uint32_t step = 0; step < f->timeline->steps.count; ++step) rest[step] = steps[step] && !removed[step];
  return rest;
}

static unsigned handshake_of(const finder *f, const wf_op *op) { return wf_handshake_of(&f->handshakes, op); }

static bool is_meeting(const wf_op *op) {
  return op->code == WF_OP_BARRIER || op->code == WF_OP_WARP_BARRIER || op->code == WF_OP_CLUSTER_WAIT;
}

static bool is_wait(const finder *f, const wf_op *op) {
  if (op->code == WF_OP_BARRIER && op->variant == WF_BARRIER_ARRIVE) return false;
  return is_meeting(op) || handshake_of(f, op) & WF_AWAITS;
}

static bool is_signal(const finder *f, const wf_op *op) {
  return is_meeting(op) || op->code == WF_OP_CLUSTER_ARRIVE || handshake_of(f, op) & WF_SIGNALS;
}

static bool is_full_barrier(const finder *f, const wf_op *op) {
  if (op->code == WF_OP_CLUSTER_WAIT) return true;
  return f->group == WF_WITHIN_BLOCK && op->code == WF_OP_BARRIER && !op->args[WF_COUNT];
}

// Whether threads that pass this wait together in the program may each be waiting for something else.
static bool is_personal(const finder *f, const wf_op *wait) {
  if (wait->code == WF_OP_WARP_BARRIER) return false;
  if (wait->code == WF_OP_BARRIER && f->group == WF_WITHIN_CLUSTER) return false;
  if (handshake_of(f, wait) & WF_AWAITS_FLAG || wf_differs(f->usage, wait->guard, f->group)) return true;
  if (wait->code == WF_OP_BARRIER && wait->args[WF_COUNT] && f->has_fixed_teams) return false;
  if (wait->code == WF_OP_BARRIER)
    return wf_differs(f->usage, wait->args[WF_ADDRESS], f->group) ||
           wf_differs(f->usage, wait->args[WF_COUNT], f->group);
  // A token differs between threads, but names the phase that they all arrived in.
  return wf_differs(f->usage, wait->args[WF_MBARRIER], f->group) ||
         (wait->flags & WF_PARITY && wf_differs(f->usage, wait->args[WF_VALUE], f->group));
}

// The steps that other threads may run while some sit in one of `waits`.
static wf_steps overtaking(const finder *f, const bool *waits) {
  wf_steps steps = wf_flood(f->timeline, waits, WF_FORWARD, f->barriers);
  for (uint32_t step = 0; step < f->timeline->steps.count; ++step) steps[step] &= f->before_signal[step];
  return steps;
}

// Of the kinds that the group feels: a barrier inside a block holds up no other block.
static wf_steps waits_among(const finder *f, const bool *steps, bool *any_full) {
  wf_steps waits = NULL;
  for (uint32_t step = 0; step < f->timeline->steps.count; ++step) {
    const wf_op *op = f->timeline->steps.at[step].op;
    if (!steps[step] || !op || !is_wait(f, op)) continue;
    if (f->group == WF_WITHIN_CLUSTER && is_meeting(op) && op->code != WF_OP_CLUSTER_WAIT) continue;
    if (!waits) waits = wf_no_steps(f->timeline);
    waits[step] = true;
    *any_full |= is_full_barrier(f, op);
  }
  return waits;
}

// `own` is what only the threads of one arm run, and `others` what the rest run before they all meet.
static void add_arm(const finder *f, const wf_block *fork, const bool *own, const bool *others) {
  bool any_full = false;
  if (!waits_among(f, own, &any_full)) return;
  const wf_block *join = f->joins->of[fork->index];
  wf_steps ahead = without(f, others, own);
  if (join) ahead[f->timeline->block_start[join->index]] = true;
  // A full barrier that some threads skip pairs with the next one that they reach, and so do all after it.
  wf_steps later = any_full ? wf_flood(f->timeline, ahead, WF_FORWARD, NULL) : overtaking(f, ahead);
  if (any_full && meet(f, later, f->barriers)) add_concurrent(f, later, later);
  if (!any_full || meet(f, later, f->barriers)) add_concurrent(f, own, without(f, later, own));
}

static void add_fork(const finder *f, const wf_block *fork) {
  const uint32_t count = fork->successors.count;
  wf_steps *arms = WF_NEW_ARRAY(f->timeline->arena, wf_steps, count);
  for (uint32_t i = 0; i < count; ++i) arms[i] = steps_until(f, fork->successors.at[i], fork);
  for (uint32_t i = 0; i < count && !is_exhausted(f); ++i)
    for (uint32_t k = 0; k < count; ++k) {
      if (i == k) continue;
      const bool *own = without(f, arms[i], arms[k]);
      if (i < k) add_concurrent(f, own, without(f, arms[k], arms[i]));
      add_arm(f, fork, own, arms[k]);
    }
}

static void find_barriers(finder *f) {
  wf_timeline *timeline = f->timeline;
  wf_steps signals = wf_no_steps(timeline);
  f->barriers = wf_no_steps(timeline);
  for (uint32_t step = 0; step < timeline->steps.count; ++step) {
    const wf_op *op = timeline->steps.at[step].op;
    f->barriers[step] = op && is_full_barrier(f, op) && !op->guard;
    signals[step] = op && !f->barriers[step] && is_signal(f, op);
  }
  f->before_signal = wf_flood(timeline, signals, WF_BACKWARD, f->barriers);
}

static void add_group(finder *f, wf_thread_scope group) {
  f->group = group;
  find_barriers(f);
  WF_EACH (block, f->timeline->program->blocks)
    if (!is_exhausted(f) && wf_branch_splits(f->usage, *block, group)) add_fork(f, *block);

  wf_steps personal = wf_no_steps(f->timeline);
  for (uint32_t step = 0; step < f->timeline->steps.count; ++step) {
    const wf_op *op = f->timeline->steps.at[step].op;
    if (!op || !is_wait(f, op) || !is_personal(f, op) || personal[step] || is_exhausted(f)) continue;
    wf_steps wait = wf_no_steps(f->timeline);
    wait[step] = true;
    const bool *shuffled = overtaking(f, wait);
    add_concurrent(f, shuffled, shuffled);
    wf_add_steps(f->timeline, personal, shuffled);
  }

  const wf_variables *variables = &f->usage->variables;
  for (size_t a = 0; a < variables->count && !is_exhausted(f); ++a) {
    const bool *unordered =
        wf_flood(f->timeline, wf_steps_using(f->usage, &variables->at[a]), WF_FORWARD, f->barriers);
    for (size_t b = 0; b < variables->count; ++b)
      WF_EACH (use, variables->at[b].uses)
        if (unordered[f->timeline->step_of[use->op->id]] && is_concerned(f, a, b))
          set_pair(f->usage, f->conflicts.unordered, a, b);
  }
}

static bool has_fixed_teams(const wf_usage *usage) {
  const wf_formula *team = NULL;
  WF_EACH (step, usage->timeline.steps) {
    const wf_op *op = step->op;
    if (!op || op->code != WF_OP_BARRIER || !op->args[WF_COUNT]) continue;
    if (op->flags & WF_INSERTED) return false; // its operands stand in no block
    const wf_formula *id = wf_value_of(usage->symbolic, op->args[WF_ADDRESS], op->block, false);
    if (op->variant == WF_BARRIER_ARRIVE || !wf_is_steady(id) || (team && id != team)) return false;
    team = id;
  }
  return true;
}

wf_conflicts wf_find_conflicts(wf_usage *usage) {
  wf_arena *arena = usage->timeline.arena;
  const size_t count = usage->variables.count;
  finder f = {
      .usage = usage,
      .timeline = &usage->timeline,
      .joins = &usage->symbolic->joins,
      .conflicts = {WF_NEW_ARRAY(arena, bool, count *count), WF_NEW_ARRAY(arena, bool, count *count)}};
  bool any_apart = false, any_remote = false;
  for (size_t a = 0; a < count; ++a) {
    any_remote |= usage->variables.at[a].is_remote;
    for (size_t b = 0; b < a; ++b)
      if (is_exhausted(&f) || meet(&f, usage->variables.at[a].busy, usage->variables.at[b].busy))
        set_pair(usage, f.conflicts.live, a, b);
      else
        any_apart = true;
  }
  if (any_apart) {
    f.has_fixed_teams = has_fixed_teams(usage);
    f.handshakes = wf_find_handshakes(arena, usage->facts);
    add_group(&f, WF_WITHIN_BLOCK);
    if (any_remote) add_group(&f, WF_WITHIN_CLUSTER);
  }
  if (is_exhausted(&f)) usage->obstacle = "its lifetimes take too many steps to compare";
  for (size_t i = 0; i < count * count; ++i) {
    f.conflicts.live[i] |= usage->obstacle && i / count != i % count;
    f.conflicts.unordered[i] |= f.conflicts.live[i];
  }
  return f.conflicts;
}

void wf_keep_apart(const wf_usage *usage, const wf_conflicts *conflicts, size_t a, size_t b) {
  set_pair(usage, conflicts->live, a, b);
  set_pair(usage, conflicts->unordered, a, b);
}
