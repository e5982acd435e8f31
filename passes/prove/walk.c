// Takes the blocks in order, and each loop in two stages. Its first iterations run as they are, which is all
// of a short fixed loop. The rest is an induction over a round m, from guesses that are checked on the back
// edge:
//
//   for (k = 0, side = 0; k < n; ++k, side ^= 1)      k = 2 m, side = 0; two iterations on, k = 2 m + 2, side
//   = 0
//
// Iterations follow the round until barriers have ended all that it left pending. What outlives them is
// compared with the whole loop, as if from any iteration.
#include "prove/guesses.h"

#include <assert.h>

enum {
  MAX_STEPS = 16 << 20,
  MAX_UNROLLED = 72,
  UNROLL_STEPS = 1 << 20,
  UNROLL_STEPS_FOR_READS = 1 << 15,
  MAX_PERIOD = 6,
  MAX_FLIGHT = 8, // iterations that a copy is followed for
  MAX_LOOP_DEPTH = 24,
};

typedef struct way_out {
  wf_path *path;
  const wf_block *to;
  const wf_form **live_outs;
} way_out;

// One entry into a loop, or the kernel itself.
typedef struct frame {
  const wf_loop *loop;
  wf_path *back;
  WF_VEC(way_out) exits;
} frame;

typedef struct walker {
  wf_prover *prover;
  wf_path **waiting;  // by block
  wf_guess *guesses;  // by op id
  uint8_t *weakening; // by loop: how far below a block its iterations have turned out to be in step
} walker;

static bool has_stopped(const walker *self) {
  wf_prover *prover = self->prover;
  if (prover->domain.steps > MAX_STEPS) prover->proof.obstacle = "the proof exceeds its step limit";
  return prover->proof.obstacle || prover->fewer_threads;
}

static void deliver(walker *self, frame *here, wf_path *path, const wf_block *to) {
  wf_prover *prover = self->prover;
  if (!wf_loop_contains(here->loop, to)) {
    const wf_ops *values = &prover->relevance.live_outs[here->loop->id];
    way_out out = {path, to, WF_NEW_ARRAY(prover->domain.arena, const wf_form *, values->count)};
    for (uint32_t i = 0; i < values->count; ++i) out.live_outs[i] = prover->values[values->at[i]->id];
    WF_PUSH(prover->domain.arena, here->exits, out);
    return;
  }
  wf_path **place = here->loop && to == here->loop->header ? &here->back : &self->waiting[to->index];
  *place = wf_merge_paths(prover, *place, path, to);
}

static void run_block(walker *self, frame *here, wf_path *path, const wf_block *block) {
  wf_prover *prover = self->prover;
  const bool *needed = prover->relevance.needed;
  assert(path->phis || !block->phis.count);
  for (uint32_t i = 0; i < block->phis.count; ++i) prover->values[block->phis.at[i]->id] = path->phis[i];
  prover->domain.steps += block->ops.count;
  WF_EACH (op, block->ops) {
    if (!needed[(*op)->id] || (*op)->code >= WF_OP_BRANCH) continue;
    if (has_stopped(self)) return;
    if ((*op)->code >= WF_OP_LOAD) wf_step_effect(prover, path, *op);
    if ((*op)->bits) wf_evaluate(prover, path, *op);
  }
  if (!block->successors.count) return;

  wf_path **arms = wf_split_path(prover, path, block);
  for (uint32_t i = 0; i < block->successors.count; ++i) {
    if (!arms[i]) continue;
    const wf_block *to = block->successors.at[i];
    const wf_form **phis = WF_NEW_ARRAY(prover->domain.arena, const wf_form *, to->phis.count);
    for (uint32_t k = 0; k < to->phis.count; ++k)
      if (needed[to->phis.at[k]->id])
        phis[k] = wf_form_of(prover, arms[i], to->phis.at[k]->incoming[wf_predecessor_index(to, block)]);
    arms[i]->phis = phis;
    deliver(self, here, arms[i], to);
  }
}

static void run_loop(walker *self, frame *outer, wf_path *entry, const wf_loop *loop);

// Returns the path round the back edge, or null.
static wf_path *run_body(walker *self, frame *here, wf_path *path) {
  const wf_blocks *blocks = &self->prover->facts->program->blocks;
  uint32_t first = here->loop ? here->loop->header->index : 0;
  uint32_t last = here->loop ? here->loop->last->index : blocks->count - 1;
  here->back = NULL;
  run_block(self, here, path, blocks->at[first]);
  for (uint32_t index = first + 1; index <= last && !has_stopped(self); ++index) {
    const wf_block *block = blocks->at[index];
    path = self->waiting[index];
    self->waiting[index] = NULL;
    ++self->prover->domain.steps;
    if (!path) continue;
    wf_reconverge(path);
    if (block->loop == here->loop)
      run_block(self, here, path, block);
    else
      run_loop(self, here, path, block->loop);
  }
  if (has_stopped(self) || !here->back) return NULL;
  wf_reconverge(here->back);
  return here->back;
}

// Whether an access with an index in the range is pending, and if so whether one is still in flight.
static bool holds_pending(const wf_path *path, uint32_t from, uint32_t until, bool in_flight) {
  WF_EACH (entry, path->pending)
    if (entry->access->index >= from && entry->access->index < until && (entry->flight || !in_flight))
      return true;
  return false;
}

typedef struct induction {
  frame *here;
  const wf_path *entry;
  uint32_t floor;        // everything from this id on belongs to the loop
  uint32_t first_access; // its position among all accesses
  uint32_t first_abandoned;
  uint32_t period;
  const wf_form **second; // the phis in the second iteration
  wf_pendings survivors;  // from before the loop
} induction;

static bool left_undecided(const frame *here, uint32_t first_exit, const wf_path *back) {
  for (uint32_t i = first_exit; i < here->exits.count; ++i)
    if (wf_threads_meet(&here->exits.at[i].path->context.threads, &back->context.threads)) return true;
  return false;
}

// Returns false if that was all of the loop.
static bool run_first_iterations(walker *self, induction *plan) {
  wf_prover *prover = self->prover;
  const wf_loop *loop = plan->here->loop;
  const bool synchronises = prover->relevance.synchronises[loop->id];
  const bool is_light = !synchronises && !prover->relevance.writes[loop->id];
  const uint64_t limit = prover->domain.steps + (is_light ? UNROLL_STEPS_FOR_READS : UNROLL_STEPS);
  wf_path *path = wf_copy_path(prover, plan->entry);
  bool is_fixed = true;
  for (uint32_t done = 1;; ++done) {
    uint32_t first_exit = plan->here->exits.count;
    path = run_body(self, plan->here, path);
    if (!path) return false;
    if (done == 1) plan->second = path->phis;
    if (!plan->period && done <= MAX_PERIOD && wf_phis_repeat(loop, plan->entry->phis, path->phis))
      plan->period = done;
    is_fixed &=
        !left_undecided(plan->here, first_exit, path) && done < MAX_UNROLLED && prover->domain.steps < limit;

    bool seeks_period = !plan->period && done < MAX_PERIOD && wf_phis_may_repeat(loop, path->phis);
    bool awaits_prologue = done < MAX_FLIGHT && holds_pending(path, 0, plan->floor, done > 1);
    if (is_fixed || (synchronises && (seeks_period || awaits_prologue))) continue;
    WF_EACH (entry, path->pending)
      if (entry->access->index < plan->floor)
        WF_PUSH(prover->domain.arena, plan->survivors,
                (wf_pending){entry->access, NULL, entry->ordered_warps, entry->ordered_level, entry->flight});
    plan->period = synchronises ? WF_MAX(plan->period, 1) : 1;
    return true;
  }
}

static void make_stale(wf_access *access, uint32_t floor) {
  access->stale_from = WF_MIN(access->stale_from, floor);
}

static void compare_with_loop(wf_prover *prover, const induction *plan, const wf_pending *entry) {
  for (uint32_t i = plan->first_access; i < prover->accesses.count; ++i)
    wf_compare_accesses(prover, entry, prover->accesses.at[i], &prover->accesses.at[i]->context.threads);
}

// `back` holds what is still pending from the round, or is null.
static void close_induction(walker *self, const induction *plan, const wf_path *back, uint32_t round_end) {
  wf_prover *prover = self->prover;
  const bool synchronises = prover->relevance.synchronises[plan->here->loop->id];
  for (uint32_t i = plan->first_access; i < prover->accesses.count; ++i)
    make_stale(prover->accesses.at[i], plan->floor);
  for (uint32_t i = plan->first_abandoned; i < prover->abandoned.count; ++i) {
    make_stale(prover->abandoned.at[i].access, plan->floor);
    compare_with_loop(prover, plan, &prover->abandoned.at[i]);
  }
  wf_path lasting = {.context.threads = plan->entry->context.threads,
                     .level = WF_LEVEL_BLOCK,
                     .concurrent_from = WF_NEVER,
                     .left_at = WF_NEVER};
  WF_EACH (entry, *(back ? &back->pending : &lasting.pending)) {
    if (entry->access->index >= round_end) break;
    if (synchronises && entry->access->index >= plan->floor) compare_with_loop(prover, plan, entry);
    WF_PUSH(prover->domain.arena, lasting.pending,
            (wf_pending){entry->access, NULL, entry->ordered_warps, entry->ordered_level, entry->flight});
  }
  wf_thread_set leavers = {0};
  WF_EACH (out, plan->here->exits) {
    leavers = wf_union_of(&leavers, &out->path->leavers);
    out->path->left_at =
        out->path->left_at == WF_NEVER ? WF_NEVER : WF_MIN(out->path->left_at, plan->first_access);
    wf_add_pending(prover, out->path, &lasting);
  }
  wf_abandon(prover, &lasting.pending, &leavers);
}

// Returns false if a guess was wrong, and has been weakened.
static bool run_induction(walker *self, const induction *plan) {
  wf_prover *prover = self->prover;
  const wf_loop *loop = plan->here->loop;
  const bool synchronises = prover->relevance.synchronises[loop->id];
  wf_path *path = wf_copy_path(prover, plan->entry);
  path->pending = plan->survivors;
  path = wf_copy_path(prover, path);
  const uint8_t level = (uint8_t)WF_MIN(path->level, WF_LEVEL_BLOCK - self->weakening[loop->id]);
  path->level = level;
  path->fork = NULL;
  if (!synchronises || level < WF_LEVEL_BLOCK)
    path->concurrent_from = WF_MIN(path->concurrent_from, plan->first_access);
  const wf_round round =
      wf_guess_round(prover, self->guesses, loop, plan->entry, plan->second, plan->floor, plan->period);
  path->phis = round.phis;

  for (uint32_t i = 0; i < plan->period && path; ++i) path = run_body(self, plan->here, path);
  if (path && path->level < level) self->weakening[loop->id] = WF_LEVEL_BLOCK - path->level;
  if (path && (!wf_check_round(prover, self->guesses, &round, path) || path->level < level)) return false;

  const uint32_t round_end = prover->domain.next_id + 1;
  for (uint32_t i = 0; synchronises && path && i < MAX_FLIGHT; ++i) {
    if (!holds_pending(path, plan->floor, round_end, i >= plan->period)) break;
    path = run_body(self, plan->here, path);
  }
  close_induction(self, plan, path, round_end);
  return true;
}

static void run_remaining_iterations(walker *self, const induction *plan) {
  wf_prover *prover = self->prover;
  const uint32_t exits = plan->here->exits.count, abandoned = prover->abandoned.count,
                 stale_from = prover->stale_from;
  if (!prover->relevance.synchronises[plan->here->loop->id])
    prover->stale_from = WF_MIN(stale_from, plan->floor);
  const wf_checkpoint start = wf_save_pairs(prover);
  do {
    // The induction speaks for the first iterations too.
    prover->accesses.count = plan->first_access;
    prover->abandoned.count = abandoned;
    plan->here->exits.count = exits;
    wf_restore_pairs(prover, start);
  } while (!run_induction(self, plan) && !has_stopped(self));
  prover->stale_from = stale_from;
}

// Threads that leave in different iterations have different values of the round.
static const wf_form *after_loop(wf_prover *prover, const wf_op *op, const wf_form *form, const wf_path *path,
                                 uint32_t floor) {
  if (!form || path->level >= WF_LEVEL_BLOCK || wf_sum_born(&form->sum) < floor) return form;
  wf_unknown value = {.range = wf_range_of(&prover->domain, &path->context, form), .op = op};
  return wf_marked_exact(&prover->domain, wf_fresh_unknown(&prover->domain, value), form->exact);
}

static void define_live_outs(wf_prover *prover, const frame *here) {
  const wf_ops *values = &prover->relevance.live_outs[here->loop->id];
  for (uint32_t i = 0; i < values->count; ++i) {
    const wf_form *value = NULL;
    wf_context context = {0};
    unsigned level = WF_LEVEL_BLOCK;
    WF_EACH (out, here->exits) {
      const wf_form *own = out->live_outs[i];
      const wf_context *there = &out->path->context;
      if (!own) continue;
      level = WF_MIN(level, out->path->level);
      context.constraints = value ? context.constraints : there->constraints;
      value = value ? wf_join_values(prover, values->at[i], value, &context, own, there, level) : own;
      context = (wf_context){wf_union_of(&context.threads, &there->threads),
                             wf_common_constraints(context.constraints, there->constraints)};
    }
    prover->values[values->at[i]->id] = value;
  }
}

// The ways out become the arms of one branch from the loop's entry.
static void leave_loop(walker *self, frame *outer, frame *here, const wf_path *entry) {
  wf_prover *prover = self->prover;
  const bool *reaches_barrier = prover->relevance.reaches_barrier;
  define_live_outs(prover, here);
  bool any_stays = false;
  WF_EACH (out, here->exits) any_stays |= reaches_barrier[out->to->index];
  WF_VEC(wf_path *) staying = {0};
  WF_EACH (out, here->exits) {
    bool stays = reaches_barrier[out->to->index] || (!any_stays && out->path->left_at == entry->left_at);
    out->path->fork = NULL;
    if (stays) WF_PUSH(prover->domain.arena, staying, out->path);
  }
  if (staying.count) wf_fork_paths(prover, entry, staying.at, staying.count);
  WF_EACH (out, here->exits) deliver(self, outer, out->path, out->to);
}

static void run_loop(walker *self, frame *outer, wf_path *entry, const wf_loop *loop) {
  wf_prover *prover = self->prover;
  if (loop->depth > MAX_LOOP_DEPTH) prover->proof.obstacle = "its loops nest too deeply";
  frame here = {.loop = loop};
  induction plan = {.here = &here,
                    .entry = entry,
                    .floor = prover->domain.next_id + 1,
                    .first_access = prover->accesses.count,
                    .first_abandoned = prover->abandoned.count};
  if (!has_stopped(self) && run_first_iterations(self, &plan)) {
    const wf_ops *values = &prover->relevance.live_outs[loop->id];
    run_remaining_iterations(self, &plan);
    WF_EACH (out, here.exits) {
      for (uint32_t i = 0; i < values->count; ++i)
        out->live_outs[i] = after_loop(prover, values->at[i], out->live_outs[i], out->path, plan.floor);
      for (uint32_t i = 0; i < out->to->phis.count; ++i)
        out->path->phis[i] =
            after_loop(prover, out->to->phis.at[i], out->path->phis[i], out->path, plan.floor);
    }
  }
  if (!has_stopped(self)) leave_loop(self, outer, &here, entry);
}

void wf_walk_program(wf_prover *prover) {
  wf_arena *arena = prover->domain.arena;
  const wf_program *program = prover->facts->program;
  walker self = {prover, WF_NEW_ARRAY(arena, wf_path *, program->blocks.count),
                 WF_NEW_ARRAY(arena, wf_guess, program->ops.count),
                 WF_NEW_ARRAY(arena, uint8_t, program->loops.count)};
  wf_path start = {.context = wf_define_launch(prover),
                   .level = WF_LEVEL_BLOCK,
                   .concurrent_from = WF_NEVER,
                   .left_at = WF_NEVER};
  run_body(&self, &(frame){0}, &start);
}
