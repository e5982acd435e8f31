// Threads at one place in one iteration form a group. The group that is earliest in the program runs, so
// threads that part at a branch meet again where its paths do. A group that must wait lets later ones run.
#include "machine/scheduler.h"

#include "machine/watcher.h"

enum { GROUP_STEPS = 4 }; // the cost of an operation, apart from its threads

static const wf_op *op_at(const wf_group *g) { return g->block->ops.at[g->index]; }

static int compare_groups(const wf_group *a, const wf_group *b) {
  return wf_compare_moments((wf_moment){op_at(a), a->iteration}, (wf_moment){op_at(b), b->iteration});
}

static wf_threads unite(wf_machine *m, wf_threads a, wf_threads b) {
  m->trace->steps += a.count + b.count;
  const uint32_t first = WF_MIN(a.at[0], b.at[0]), end = WF_MAX(WF_LAST(a), WF_LAST(b)) + 1U;
  if (end - first == a.count + b.count) return wf_thread_range(m, first, end - first);
  wf_threads all = wf_new_threads(m, a.count + b.count);
  for (uint32_t i = 0, k = 0; i < a.count || k < b.count;)
    all.at[all.count++] = k == b.count || (i < a.count && a.at[i] < b.at[k]) ? a.at[i++] : b.at[k++];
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

void wf_enqueue(wf_scheduler *self, wf_group added) {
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
  for (unsigned i = 0; i <= WF_ROLES; ++i) {
    const wf_op *operand = i < WF_ROLES ? op->args[i] : op->guard;
    if (!operand || operand->block) continue;
    evaluate_operands(m, operand, threads);
    wf_step_value(m, operand, threads);
  }
}

static wf_threads guarded(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (!op->guard) return threads;
  if (!m->registers[op->guard->id].varies)
    return m->registers[op->guard->id].scalar ? threads : (wf_threads){0};
  wf_threads chosen = wf_new_threads(m, threads.count);
  WF_EACH_THREAD (thread, threads)
    if (wf_get(m, op->guard, thread)) chosen.at[chosen.count++] = (uint16_t)thread;
  return chosen;
}

// Returns false if the group does not go on to the next operation at once.
static bool step_effect(wf_scheduler *self, wf_group *g, const wf_op *op) {
  wf_machine *m = &self->m;
  uint32_t progress = m->progress;
  m->insists = g->insists;
  m->gives_way = g->insists = false;
  m->has_company = self->groups.count != 0;
  if (op->flags & WF_INSERTED) evaluate_operands(m, op, g->threads);
  wf_watcher *watcher = m->launch->watcher;
  if (watcher) watcher->before(watcher, m, op, g->threads);
  wf_threads chosen = guarded(m, op, g->threads), staying = chosen.count ? execute(m, op, chosen) : chosen;
  if (watcher) watcher->after(watcher, m, op, staying.count ? subtract(m, chosen, staying) : chosen);
  if (staying.count && op->code != WF_OP_EXIT) {
    wf_group waiting = {staying, g->block, g->index, g->iteration, .gave_way = m->gives_way};
    waiting.stalled_at = m->gives_way ? 0 : m->progress + 1;
    wf_enqueue(self, waiting);
  }
  if (staying.count == g->threads.count) return false;
  if (staying.count) g->threads = subtract(m, g->threads, staying);
  if (m->trace->ending == WF_END_DONE && (m->progress == progress || !self->groups.count)) return true;
  ++g->index;
  wf_enqueue(self, *g);
  return false;
}

static void run_group(wf_scheduler *self, wf_group g) {
  wf_machine *m = &self->m;
  for (;; ++g.index) {
    const wf_op *op = op_at(&g);
    if (op->code < WF_OP_BRANCH && !wf_has_part(m->slice, op, WF_PART_RUNS)) continue;
    m->trace->steps += GROUP_STEPS;
    m->moment = (wf_moment){op, g.iteration};
    m->time = 0;
    if (op->code <= WF_OP_MAP_RANK) {
      wf_step_value(m, op, g.threads);
      if (m->launch->watcher) m->launch->watcher->after(m->launch->watcher, m, op, g.threads);
    } else if (op->code == WF_OP_BRANCH) {
      wf_take_branch(self, &g, op);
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
      wf_enqueue(self, g);
      return;
    }
  }
}

static bool may_share_warp(const wf_group *a, const wf_group *b) {
  return a->threads.at[0] / WF_WARP_SIZE <= WF_LAST(b->threads) / WF_WARP_SIZE &&
         b->threads.at[0] / WF_WARP_SIZE <= WF_LAST(a->threads) / WF_WARP_SIZE;
}

static bool is_eager(const wf_scheduler *self, const wf_group *g) {
  return g->stalled_at != self->m.progress + 1 && !g->gave_way;
}

// The lanes of one warp keep the plain order.
static wf_group *latest_group(const wf_scheduler *self) {
  for (uint32_t i = self->groups.count; i-- > 0;) {
    wf_group *g = &self->groups.at[i];
    bool may_run = is_eager(self, g);
    for (const wf_group *other = self->groups.at; may_run && other < g; ++other)
      may_run = !is_eager(self, other) || !may_share_warp(other, g);
    if (may_run) return g;
  }
  return NULL;
}

static wf_group *next_group(const wf_scheduler *self) {
  const wf_watcher *watcher = self->m.launch->watcher;
  wf_group *latest = watcher && watcher->favours_late_warps ? latest_group(self) : NULL;
  if (latest) return latest;
  wf_group *polite = NULL;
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
static wf_group *nudge(wf_scheduler *self) {
  WF_EACH (g, self->groups) {
    const wf_op *op = op_at(g);
    bool spins = g->block->loop && wf_kind_of(self, g->block->loop)->spins &&
                 wf_kind_of(self, g->block->loop)->spins_on_global;
    if (!spins && !wf_is_exchange(op->code) && op->code != WF_OP_WARP_BARRIER) continue;
    g->insists = true;
    g->must_leave = spins;
    self->m.trace->nudges += g->threads.count;
    return g;
  }
  return NULL;
}

static void start(wf_scheduler *self) {
  wf_machine *m = &self->m;
  wf_threads all = wf_new_threads(m, m->width);
  m->every_thread = WF_NEW_ARRAY(m->arena, uint16_t, m->width);
  for (uint32_t thread = 0; thread < m->width; ++thread) m->every_thread[thread] = (uint16_t)thread;
  for (uint32_t first = 0; first < m->width; first += m->stride)
    for (uint32_t thread = first; thread < first + wf_volume(m->launch->block); ++thread) {
      all.at[all.count++] = (uint16_t)thread;
      m->live_lanes[thread / WF_WARP_SIZE] |= 1U << thread % WF_WARP_SIZE;
    }
  if (wf_are_consecutive(all)) all = wf_thread_range(m, 0, all.count);
  m->live = all.count;
  WF_EACH (setting, m->launch->settings)
    if (wf_is_arithmetic(setting->op->code))
      m->registers[setting->op->id].forced = (uint8_t)(setting->value + 1);
  WF_PUSH(m->arena, m->trace->moments, (wf_moment){m->program->blocks.at[0]->ops.at[0], NULL});
  wf_enqueue(self, (wf_group){.threads = all, .block = m->program->blocks.at[0]});
}

static void run_all(wf_scheduler *self, uint64_t max_steps) {
  wf_machine *m = &self->m;
  while (self->groups.count && m->trace->ending == WF_END_DONE) {
    wf_group *g = next_group(self);
    if (!g && wf_unblock_mbarriers(m)) continue;
    if (!g && m->launch->watcher) m->launch->watcher->standstill(m->launch->watcher, self);
    if (!g) g = nudge(self);
    if (!g || m->trace->steps > max_steps) {
      m->moment.op = op_at(&self->groups.at[0]);
      wf_end(m, g ? WF_END_LIMIT : WF_END_DEADLOCK, 0);
      return;
    }
    wf_group running = *g;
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
  wf_scheduler self = {.m = {.arena = arena,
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
                             .spare = WF_NEW_ARRAY(arena, uint64_t, width),
                             .threads = WF_NEW_ARRAY(arena, wf_thread, width),
                             .live_lanes = WF_NEW_ARRAY(arena, uint32_t, width / WF_WARP_SIZE),
                             .arrival_times = WF_NEW_ARRAY(arena, uint32_t, width),
                             .views = WF_NEW_ARRAY(arena, const wf_view *, width)},
                       .first_gaps = WF_NEW_ARRAY(arena, double, program->loops.count)};
  start(&self);
  run_all(&self, max_steps);
  if (trace->ending == WF_END_DONE) wf_check_tensor_leaks(&self.m);
  return trace;
}
