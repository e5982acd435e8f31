// Threads at one place in one iteration form a group. The group that is earliest in the program runs, so
// threads that part at a branch meet again where its paths do. A group that must wait lets later ones run.
#include "analysis/machine/machine.h"

// A loop whose length the launch decides is cut short after these many iterations.
enum {
  TRIPS_STEADY = 2,
  TRIPS_OUTER = 3,
  TRIPS_TILES = 6, // enough to come back to an accumulator
  TRIPS_PLAIN = 6,
  TRIPS_SYNCHRONISING = 12,
  TRIPS_PAIRED = 24,
  TRIPS_FIXED_SYNCHRONISING = 72,
  TRIPS_FIXED = 4100,
  TRIPS_HURRIED = 3,
  HURRY_STEPS = 4 << 20, // after these, every loop that can be is cut short
  GROUP_STEPS = 4,       // the cost of an operation, apart from its threads
};

typedef struct group {
  wf_threads threads;
  const wf_block *block;
  uint32_t index; // of the next operation
  const wf_iteration *iteration;
  uint32_t stalled_at; // the progress at which it could not go on, plus one
  bool gave_way, insists, must_leave;
} group;

typedef struct scheduler {
  wf_machine m;
  WF_VEC(group) groups; // in program order
  int64_t *first_gaps;  // by loop id: how far from true the exit condition was at first
} scheduler;

static const wf_op *op_at(const group *g) { return g->block->ops.at[g->index]; }

static int compare_groups(const group *a, const group *b) {
  return wf_compare_moments((wf_moment){op_at(a), a->iteration}, (wf_moment){op_at(b), b->iteration});
}

static wf_threads unite(wf_machine *m, wf_threads a, wf_threads b) {
  wf_threads all = wf_new_threads(m, a.count + b.count);
  for (uint32_t i = 0, k = 0; i < a.count || k < b.count;)
    all.at[all.count++] = k == b.count || (i < a.count && a.at[i] < b.at[k]) ? a.at[i++] : b.at[k++];
  m->trace->steps += all.count;
  return all;
}

static wf_threads subtract(wf_machine *m, wf_threads all, wf_threads some) {
  wf_threads rest = wf_new_threads(m, all.count - some.count);
  for (uint32_t i = 0, k = 0; i < all.count; ++i)
    if (k < some.count && some.at[k] == all.at[i])
      ++k;
    else
      rest.at[rest.count++] = all.at[i];
  return rest;
}

static void enqueue(scheduler *self, group added) {
  uint32_t at = 0;
  int order = 1;
  while (at < self->groups.count && (order = compare_groups(&added, &self->groups.at[at])) > 0) ++at;
  self->m.trace->steps += at;
  if (order == 0) {
    added.threads = unite(&self->m, added.threads, self->groups.at[at].threads);
    added.stalled_at = 0;
  } else {
    WF_PUSH(self->m.arena, self->groups, added);
    memmove(&self->groups.at[at + 1], &self->groups.at[at], (self->groups.count - 1 - at) * sizeof added);
  }
  self->groups.at[at] = added;
}

static const wf_loop_kind *kind_of(const scheduler *self, const wf_loop *loop) {
  return &self->m.slice->loops[loop->id];
}

static uint32_t max_trips(const scheduler *self, const wf_loop *loop) {
  const wf_loop_kind *kind = kind_of(self, loop);
  if (kind->steady && !kind->paired) return TRIPS_STEADY;
  if (kind->paired)
    return !kind->open                      ? UINT32_MAX
           : !kind->nests                   ? TRIPS_PAIRED
           : self->m.program->tensor_memory ? TRIPS_TILES
                                            : TRIPS_OUTER;
  if (self->m.trace->steps > HURRY_STEPS && (kind->open || self->m.trace->steps > 8ULL * HURRY_STEPS))
    return TRIPS_HURRIED;
  if (!kind->open) return kind->synchronises ? TRIPS_FIXED_SYNCHRONISING : TRIPS_FIXED;
  unsigned patience = self->m.launch->patience;
  return kind->nests          ? TRIPS_OUTER * patience
         : kind->synchronises ? TRIPS_SYNCHRONISING * patience
                              : TRIPS_PLAIN * patience;
}

static void enter(scheduler *self, const group *from, wf_threads threads, const wf_block *to) {
  wf_machine *m = &self->m;
  group next = {.threads = threads, .block = to, .iteration = from->iteration};
  while (next.iteration && !wf_loop_contains(next.iteration->loop, to))
    next.iteration = next.iteration->outer;
  next.must_leave = from->must_leave && next.iteration == from->iteration;
  bool repeats = to->index <= from->block->index;
  if (repeats && kind_of(self, to->loop)->spins) {
    next.stalled_at = m->progress + 1;
  } else if (wf_is_header(to)) {
    wf_iteration *iteration = WF_NEW(m->arena, wf_iteration);
    *iteration = repeats ? *next.iteration : (wf_iteration){next.iteration, to->loop, 0};
    iteration->count += repeats;
    next.iteration = iteration;
    if (repeats && iteration->count - 1 > max_trips(self, to->loop) && from->must_leave) {
      wf_retire(m, threads); // the loop has no exit
      return;
    }
    next.must_leave = repeats && iteration->count - 1 > max_trips(self, to->loop);
  }
  if (m->coverage) m->coverage->blocks[to->index].reached = true;
  wf_step_phis(m, to, from->block, threads);
  enqueue(self, next);
}

static int exit_successor(const wf_block *block) {
  for (uint32_t i = 0; block->loop && i < block->successors.count; ++i)
    if (!wf_loop_contains(block->loop, block->successors.at[i])) return (int)i;
  return -1;
}

static int64_t gap_of(const wf_machine *m, const wf_op *condition, uint32_t thread) {
  if (!wf_is_comparison(condition->code)) return 0;
  return wf_signed(wf_get(m, condition->args[0], thread) - wf_get(m, condition->args[1], thread),
                   condition->variant) /
         2;
}

static void cut_loop(scheduler *self, const group *g, const wf_op *condition) {
  wf_machine *m = &self->m;
  const wf_loop *loop = g->block->loop;
  const wf_loop_kind *kind = kind_of(self, loop);
  m->trace->was_cut = true;
  if (!kind->synchronises || (kind->steady && !kind->paired) || !(kind->open || m->slice->has_async)) return;
  WF_EACH_THREAD (thread, g->threads) wf_add_note(m, WF_LOG_CUT, thread, (wf_note){.loop = loop});
  if (!kind->open || (m->trace->long_exit && !kind->paired)) return;
  int64_t first = self->first_gaps[loop->id], gained = first - gap_of(m, condition, g->threads.at[0]);
  m->trace->long_exit = g->block;
  m->trace->long_trips =
      gained && first / gained > 0 ? (uint64_t)((double)first / (double)gained * g->iteration->count) : 0;
  m->trace->long_limit = g->iteration->count;
  if ((kind->paired && m->launch->stops_at_long_loop) || m->launch->wants_whole_loops)
    wf_end(m, WF_END_LONG_LOOP, 0);
}

static void make_wish(wf_machine *m, wf_goal *goal, const wf_op *condition, wf_threads threads,
                      uint64_t wanted) {
  if (!goal->wanted || goal->reached || goal->wish.op || goal->base == m->launch) return;
  goal->base = m->launch;
  wf_solve(m, condition, threads, wanted, &goal->wish);
}

static void split(scheduler *self, const group *g, const wf_op *condition) {
  wf_machine *m = &self->m;
  m->trace->steps += g->threads.count;
  for (uint32_t i = 0; i < g->block->successors.count; ++i) {
    uint32_t count = 0;
    if (m->registers[condition->id].varies)
      WF_EACH_THREAD (thread, g->threads) count += wf_get(m, condition, thread) == i;
    else
      count = m->registers[condition->id].scalar == i ? g->threads.count : 0;
    const wf_block *to = g->block->successors.at[i];
    wf_goal *skip = m->coverage && (int)i == exit_successor(g->block) && !g->iteration->count
                        ? &m->coverage->skips[g->block->loop->id]
                        : NULL;
    if (skip && count) skip->reached = true;
    if (skip && !count) make_wish(m, skip, condition, g->threads, i);
    if (m->coverage && !count) make_wish(m, &m->coverage->blocks[to->index], condition, g->threads, i);
    wf_threads taken = count == g->threads.count || !count ? g->threads : wf_new_threads(m, count);
    if (!taken.count)
      WF_EACH_THREAD (thread, g->threads)
        if (wf_get(m, condition, thread) == i) taken.at[taken.count++] = (uint16_t)thread;
    if (count) enter(self, g, taken, to);
  }
}

static bool all_take(const wf_machine *m, const group *g, const wf_op *condition, int successor) {
  WF_EACH_THREAD (thread, g->threads)
    if (wf_get(m, condition, thread) != (uint64_t)successor) return false;
  return true;
}

static void branch(scheduler *self, const group *g, const wf_op *op) {
  wf_machine *m = &self->m;
  const wf_op *condition = op->args[WF_VALUE];
  int out = exit_successor(g->block);
  if (!condition || !wf_has_part(m->slice, op, WF_PART_RUNS) || (g->must_leave && out < 0)) {
    enter(self, g, g->threads, g->block->successors.at[wf_flow_of(&m->facts->flow, g->block)->to_exit]);
  } else if (out >= 0 && (g->must_leave || g->iteration->count >= max_trips(self, g->block->loop))) {
    if (!kind_of(self, g->block->loop)->spins && !all_take(m, g, condition, out))
      cut_loop(self, g, condition);
    enter(self, g, g->threads, g->block->successors.at[out]);
  } else {
    if (out >= 0 && !g->iteration->count)
      self->first_gaps[g->block->loop->id] = gap_of(m, condition, g->threads.at[0]);
    split(self, g, condition);
  }
}

// A launch that breaks an assumption is not one that the kernel gets, if some other would meet it.
static void assume(wf_machine *m, const wf_op *op, wf_threads threads) {
  const wf_op *condition = op->args[WF_VALUE];
  for (uint32_t i = 0; i < threads.count; ++i) {
    if (wf_get(m, condition, threads.at[i])) continue;
    m->trace->broken_assumptions = true;
    if (!m->coverage || !m->coverage->assumption.wanted) return;
    uint32_t local = threads.at[i] % m->stride;
    if (wf_depends(m->facts, condition) == WF_ON_THREAD && local && m->launch->stops_at_overrun)
      wf_end(m, WF_END_OVERRUN, local);
    else if (wf_solve(m, condition, (wf_threads){threads.at + i, threads.count - i}, 1,
                      &m->coverage->assumption.wish))
      wf_end(m, WF_END_ASSUMPTION, 0);
    return;
  }
}

// Returns the threads that must stay at the operation. Those that exit stay for good.
static wf_threads execute(wf_machine *m, const wf_op *op, wf_threads threads) {
  switch (op->code) {
  case WF_OP_MATRIX:
  case WF_OP_TILE: wf_step_matrix(m, op, threads); break;
  case WF_OP_ASYNC_COPY: return wf_step_async_copy(m, op, threads);
  case WF_OP_BARRIER: return wf_step_barrier(m, op, threads);
  case WF_OP_WARP_BARRIER: return wf_step_warp_barrier(m, op, threads);
  case WF_OP_CLUSTER_ARRIVE: wf_step_cluster_arrive(m, op, threads); break;
  case WF_OP_CLUSTER_WAIT: return wf_step_cluster_wait(m, threads);
  case WF_OP_FENCE: wf_step_fence(m, op, threads); break;
  case WF_OP_COMMIT:
  case WF_OP_WAIT: wf_step_queue(m, op, threads); break;
  case WF_OP_ASSUME: assume(m, op, threads); break;
  case WF_OP_EXIT: wf_retire(m, threads); return threads;
  default:
    if (wf_is_exchange(op->code)) return wf_step_exchange(m, op, threads);
    if (wf_is_mbarrier_operation(op->code)) return wf_step_mbarrier(m, op, threads);
    if (wf_is_plain_access(op->code))
      wf_step_access(m, op, threads);
    else if (op->code >= WF_OP_MMA && op->code <= WF_OP_TENSOR_RELINQUISH)
      wf_step_tensor(m, op, threads);
  }
  return (wf_threads){0};
}

// A repair's operands belong to no block.
static void evaluate_operands(wf_machine *m, const wf_op *op, wf_threads threads) {
  for (unsigned i = 0; i < WF_ROLES; ++i)
    if (op->args[i] && !op->args[i]->block) {
      evaluate_operands(m, op->args[i], threads);
      wf_step_value(m, op->args[i], threads);
    }
}

static wf_threads guarded(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (!op->guard) return threads;
  wf_threads chosen = wf_new_threads(m, threads.count);
  WF_EACH_THREAD (thread, threads)
    if (wf_get(m, op->guard, thread)) chosen.at[chosen.count++] = (uint16_t)thread;
  return chosen;
}

// Returns false if the group does not go on to the next operation at once.
static bool step_effect(scheduler *self, group *g, const wf_op *op) {
  wf_machine *m = &self->m;
  uint32_t progress = m->progress;
  m->insists = g->insists;
  m->gives_way = g->insists = false;
  m->has_company = self->groups.count != 0;
  if (op->flags & WF_INSERTED) evaluate_operands(m, op, g->threads);
  wf_threads chosen = guarded(m, op, g->threads), staying = chosen.count ? execute(m, op, chosen) : chosen;
  if (staying.count && op->code != WF_OP_EXIT) {
    group waiting = {staying, g->block, g->index, g->iteration, .gave_way = m->gives_way};
    waiting.stalled_at = m->gives_way ? 0 : m->progress + 1;
    enqueue(self, waiting);
  }
  if (staying.count == g->threads.count) return false;
  if (staying.count) g->threads = subtract(m, g->threads, staying);
  if (m->trace->ending == WF_END_DONE && (m->progress == progress || !self->groups.count)) return true;
  ++g->index;
  enqueue(self, *g);
  return false;
}

static void run_group(scheduler *self, group g) {
  wf_machine *m = &self->m;
  for (;; ++g.index) {
    const wf_op *op = op_at(&g);
    if (op->code < WF_OP_BRANCH && !wf_has_part(m->slice, op, WF_PART_RUNS)) continue;
    m->trace->steps += GROUP_STEPS;
    m->moment = (wf_moment){op, g.iteration};
    m->time = 0;
    if (op->code <= WF_OP_MAP_RANK) {
      wf_step_value(m, op, g.threads);
    } else if (op->code == WF_OP_BRANCH) {
      branch(self, &g, op);
      return;
    } else if (op->code == WF_OP_RETURN) {
      wf_retire(m, g.threads);
      return;
    } else if (!step_effect(self, &g, op)) {
      return;
    }
    // Threads that an earlier wait held up must not overtake those that it has let through since.
    if (self->groups.count && self->groups.at[0].block == g.block &&
        self->groups.at[0].index == g.index + 1) {
      ++g.index;
      enqueue(self, g);
      return;
    }
  }
}

static group *next_group(const scheduler *self) {
  group *polite = NULL;
  WF_EACH (g, self->groups) {
    if (g->stalled_at == self->m.progress + 1) continue;
    if (!g->gave_way) return g;
    if (!polite) polite = g;
  }
  if (polite) polite->insists = true;
  return polite;
}

// When nothing can run: lanes that a mask names but that never come, and signals from other blocks, are
// given up on.
static group *nudge(scheduler *self) {
  WF_EACH (g, self->groups) {
    const wf_op *op = op_at(g);
    bool spins = g->block->loop && kind_of(self, g->block->loop)->spins &&
                 kind_of(self, g->block->loop)->spins_on_global;
    if (!spins && !wf_is_exchange(op->code) && op->code != WF_OP_WARP_BARRIER) continue;
    g->insists = true;
    g->must_leave = spins;
    self->m.trace->nudges += g->threads.count;
    return g;
  }
  return NULL;
}

static void start(scheduler *self) {
  wf_machine *m = &self->m;
  wf_threads all = wf_new_threads(m, m->width);
  for (uint32_t thread = 0; thread < m->width; ++thread)
    if (thread % m->stride < wf_volume(m->launch->block)) {
      all.at[all.count++] = (uint16_t)thread;
      m->live_lanes[thread / WF_WARP_SIZE] |= 1U << thread % WF_WARP_SIZE;
    }
  m->live = all.count;
  WF_EACH (setting, m->launch->settings)
    if (wf_is_arithmetic(setting->op->code))
      m->registers[setting->op->id].forced = (uint8_t)(setting->value + 1);
  WF_PUSH(m->arena, m->trace->moments, (wf_moment){m->program->blocks.at[0]->ops.at[0], NULL});
  enqueue(self, (group){.threads = all, .block = m->program->blocks.at[0]});
}

static void run_all(scheduler *self, uint64_t max_steps) {
  wf_machine *m = &self->m;
  while (self->groups.count && m->trace->ending == WF_END_DONE) {
    group *g = next_group(self);
    if (!g && wf_finish_hidden_copies(m)) continue;
    if (!g) g = nudge(self);
    if (!g || m->trace->steps > max_steps) {
      m->moment.op = op_at(&self->groups.at[0]);
      wf_end(m, g ? WF_END_LIMIT : WF_END_DEADLOCK, 0);
      return;
    }
    group running = *g;
    running.stalled_at = 0;
    running.gave_way = false;
    --self->groups.count;
    memmove(g, g + 1, (size_t)(self->groups.at + self->groups.count - g) * sizeof *g);
    run_group(self, running);
  }
}

wf_trace *wf_run(wf_arena *arena, const wf_slice *slice, const wf_launch *launch, wf_coverage *coverage,
                 uint64_t max_steps) {
  const wf_program *program = slice->facts->program;
  uint32_t stride = wf_block_stride(launch), blocks = wf_volume(launch->blocks), width = stride * blocks;
  wf_trace *trace = WF_NEW(arena, wf_trace);
  *trace = (wf_trace){.launch = launch, .width = width, .stride = stride};
  scheduler self = {.m = {.arena = arena,
                          .program = program,
                          .facts = slice->facts,
                          .slice = slice,
                          .launch = launch,
                          .coverage = coverage,
                          .trace = trace,
                          .width = width,
                          .stride = stride,
                          .blocks = blocks,
                          .registers = WF_NEW_ARRAY(arena, wf_register, program->ops.count),
                          .buffer = WF_NEW_ARRAY(arena, uint64_t, width),
                          .threads = WF_NEW_ARRAY(arena, wf_thread, width),
                          .live_lanes = WF_NEW_ARRAY(arena, uint32_t, width / WF_WARP_SIZE),
                          .arrival_times = WF_NEW_ARRAY(arena, uint32_t, width),
                          .views = WF_NEW_ARRAY(arena, const wf_view *, width)},
                    .first_gaps = WF_NEW_ARRAY(arena, int64_t, program->loops.count)};
  start(&self);
  run_all(&self, max_steps);
  if (trace->ending == WF_END_DONE) wf_check_tensor_leaks(&self.m);
  return trace;
}
