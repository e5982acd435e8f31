// Branches, and the cutting short of loops.
#include "machine/scheduler.h"

#include "support/vectorise.h"

// A loop whose length the launch decides is cut short after these many iterations.
enum {
  TRIPS_STEADY = 2,
  TRIPS_OUTER = 3,
  TRIPS_TILES = 6, // enough to come back to an accumulator
  TRIPS_PLAIN = 6,
  TRIPS_SYNCHRONISING = 12,
  TRIPS_PAIRED = 24,
  TRIPS_GEOMETRIC = 32,
  TRIPS_FIXED_SYNCHRONISING = 72,
  TRIPS_FIXED = 4100,
  TRIPS_HURRIED = 3,
  TRIPS_IDLE = 12,       // of a polling loop that no thread gets out of
  SMALL_PROGRAM = 1000,  // operations
  HURRY_STEPS = 4 << 20, // after these, every loop that can be is cut short
};

static uint32_t paired_trips(const wf_scheduler *self, const wf_iteration *iteration) {
  const wf_machine *m = &self->m;
  // A cut for cost only ends the run, which is then made again with smaller inputs.
  uint64_t spent = m->trace->steps - iteration->start;
  bool is_costly = spent > 8ULL * HURRY_STEPS && spent / (iteration->count + 1) > HURRY_STEPS;
  if (is_costly && m->launch->stops_at_long_loop) return WF_MAX(iteration->count, TRIPS_OUTER);
  if (!wf_kind_of(self, iteration->loop)->nests) return TRIPS_PAIRED * m->launch->patience;
  return m->program->tensor_memory || m->facts->count < SMALL_PROGRAM ? TRIPS_TILES : TRIPS_OUTER;
}

static uint32_t usual_trips(const wf_scheduler *self, const wf_iteration *iteration) {
  const wf_loop *loop = iteration->loop;
  const wf_loop_kind *kind = wf_kind_of(self, loop);
  if (kind->polls && !kind->paired && iteration->idle < TRIPS_IDLE &&
      self->m.trace->steps < 8ULL * HURRY_STEPS)
    return UINT32_MAX;
  if (kind->steady && !kind->paired) return TRIPS_STEADY;
  if (kind->paired) return kind->open ? paired_trips(self, iteration) : UINT32_MAX;
  // In a pipeline, a fixed loop may fill a table of peers, pick an iteration for an arm, or issue a group.
  bool is_needed_whole = kind->steers || (kind->synchronises && self->m.slice->has_async);
  if (!kind->open && self->m.slice->has_counts && is_needed_whole) return TRIPS_FIXED;
  uint64_t steps = self->m.trace->steps;
  if (steps > 8ULL * HURRY_STEPS || steps - (kind->open ? 0 : iteration->start) > HURRY_STEPS)
    return TRIPS_HURRIED;
  if (!kind->open) return kind->synchronises ? TRIPS_FIXED_SYNCHRONISING : TRIPS_FIXED;
  if (kind->geometric) return TRIPS_GEOMETRIC;
  unsigned patience = self->m.launch->patience;
  // A small launch is there to reach the last iteration, which often differs from the others.
  bool small = self->m.launch->style == WF_STYLE_SMALL;
  if (kind->nests && !(small && kind->synchronises && !loop->parent)) return patience * TRIPS_OUTER;
  return patience * (kind->synchronises || small ? TRIPS_SYNCHRONISING : TRIPS_PLAIN);
}

static uint32_t max_trips(const wf_scheduler *self, const wf_iteration *iteration) {
  const uint32_t *least = self->m.launch->least_trips, usual = usual_trips(self, iteration);
  return least && self->m.trace->steps < 8ULL * HURRY_STEPS ? WF_MAX(usual, least[iteration->loop->id])
                                                            : usual;
}

static void enter(wf_scheduler *self, const wf_group *from, wf_threads threads, const wf_block *to) {
  wf_machine *m = &self->m;
  wf_group next = {.threads = threads, .block = to, .iteration = from->iteration};
  while (next.iteration && !wf_loop_contains(next.iteration->loop, to))
    next.iteration = next.iteration->outer;
  next.must_leave = from->must_leave && next.iteration == from->iteration;
  bool repeats = next.iteration && to->index <= from->block->index;
  if (repeats && wf_kind_of(self, to->loop)->spins) {
    next.stalled_at = m->progress + 1;
  } else if (wf_is_header(to)) {
    wf_iteration *iteration = WF_NEW(m->arena, wf_iteration);
    *iteration =
        repeats ? *next.iteration : (wf_iteration){next.iteration, to->loop, .start = m->trace->steps};
    iteration->count += repeats;
    iteration->idle = threads.count == iteration->threads ? iteration->idle + 1 : 0;
    iteration->threads = threads.count;
    next.iteration = iteration;
    // Those who may set the flag go first.
    next.gave_way = repeats && wf_kind_of(self, to->loop)->polls;
    if (repeats && iteration->count - 1 > max_trips(self, iteration) && from->must_leave) {
      wf_retire(m, threads); // the loop has no exit
      return;
    }
    next.must_leave = repeats && iteration->count - 1 > max_trips(self, iteration);
  }
  if (m->coverage) m->coverage->blocks[to->index].reached = true;
  wf_step_phis(m, to, from->block, threads);
  wf_enqueue(self, next);
}

static int exit_successor(const wf_block *block) {
  for (uint32_t i = 0; block->loop && i < block->successors.count; ++i)
    if (!wf_loop_contains(block->loop, block->successors.at[i])) return (int)i;
  return -1;
}

static double gap_of(const wf_machine *m, const wf_op *condition, uint32_t thread) {
  if (!wf_is_comparison(condition->code)) return 0;
  return (double)wf_signed(wf_get(m, condition->args[0], thread) - wf_get(m, condition->args[1], thread),
                           condition->variant);
}

static void cut_loop(wf_scheduler *self, const wf_group *g, const wf_op *condition) {
  wf_machine *m = &self->m;
  const wf_loop *loop = g->block->loop;
  const wf_loop_kind *kind = wf_kind_of(self, loop);
  if (m->coverage) m->coverage->was_cut[loop->id] = true;
  m->trace->cut_handshakes |= kind->paired || (kind->synchronises && m->slice->has_async && !kind->steady);
  if (!kind->synchronises || (kind->steady && !kind->paired) || !(kind->open || m->slice->has_async)) return;
  WF_EACH_THREAD (thread, g->threads) wf_add_note(m, WF_LOG_CUT, thread, (wf_note){.loop = loop});
  if (!kind->open || (m->trace->long_exit && !kind->paired)) return;
  double first = self->first_gaps[loop->id], gained = first - gap_of(m, condition, g->threads.at[0]);
  m->trace->long_exit = g->block;
  m->trace->long_trips = gained != 0 && first / gained >= 1
                             ? (uint64_t)WF_MIN(first * g->iteration->count / gained, (double)INT64_MAX)
                             : 0;
  m->trace->long_limit = g->iteration->count;
  if ((kind->paired && m->launch->stops_at_long_loop) || m->launch->wants_whole_loops)
    wf_end(m, WF_END_LONG_LOOP, 0);
}

WF_VECTORISED static uint32_t count_equal(const uint64_t *values, size_t count, uint64_t value) {
  uint64_t equal = 0;
  for (size_t i = 0; i < count; ++i) equal += values[i] == value;
  return (uint32_t)equal;
}

static uint32_t count_takers(const wf_machine *m, wf_threads threads, const wf_op *condition,
                             uint32_t successor) {
  const wf_register *reg = &m->registers[condition->id];
  if (!reg->varies) return reg->scalar == successor ? threads.count : 0;
  return count_equal(wf_gather(m, condition, threads, m->spare), threads.count, successor);
}

// Those `count` threads. A test such as `t < n` cuts a group in two, and then no new list is needed.
static wf_threads takers(wf_machine *m, wf_threads threads, const wf_op *condition, uint32_t successor,
                         uint32_t count) {
  if (count == threads.count) return threads;
  const uint64_t *choices = wf_gather(m, condition, threads, m->spare);
  const uint32_t first = choices[0] == successor ? 0 : threads.count - count;
  if (choices[first + count - 1] == successor && count_equal(choices + first, count, successor) == count)
    return (wf_threads){threads.at + first, count};
  wf_threads taken = wf_new_threads(m, count);
  for (uint32_t i = 0; taken.count < count; ++i) {
    taken.at[taken.count] = threads.at[i];
    taken.count += choices[i] == successor;
  }
  return taken;
}

static void split(wf_scheduler *self, const wf_group *g, const wf_op *condition) {
  wf_machine *m = &self->m;
  m->trace->steps += g->threads.count;
  for (uint32_t i = 0; i < g->block->successors.count; ++i) {
    const uint32_t count = count_takers(m, g->threads, condition, i);
    const wf_block *to = g->block->successors.at[i];
    wf_goal *skip = m->coverage && g->iteration && (int)i == exit_successor(g->block) && !g->iteration->count
                        ? &m->coverage->skips[g->block->loop->id]
                        : NULL;
    if (skip && count) skip->reached = true;
    wf_goal *arm = m->coverage ? &m->coverage->blocks[to->index] : NULL;
    if (arm && count >= WF_MAX(g->threads.count / 4, 4)) arm->is_popular = true;
    if (skip && !count) wf_make_wish(m, skip, condition, g->threads, i);
    if (arm && !count) wf_make_wish(m, arm, condition, g->threads, i);
    bool would_repeat = g->iteration && g->iteration->count <= 1 && exit_successor(g->block) == !i;
    if (arm && arm->reached && !count && would_repeat)
      wf_make_wish(m, &m->coverage->repeats[g->block->loop->id], condition, g->threads, i);
    if (count) enter(self, g, takers(m, g->threads, condition, i, count), to);
  }
}

static bool is_held_in_loop(const wf_machine *m, const wf_group *g, const wf_op *branch, int out) {
  if (out < 0 || g->block->loop != m->launch->repeated || g->block->successors.count != 2) return false;
  return wf_depends(m->facts, branch) & WF_ON_DATA && g->iteration->count <= wf_is_header(g->block);
}

void wf_take_branch(wf_scheduler *self, const wf_group *g, const wf_op *op) {
  wf_machine *m = &self->m;
  const wf_op *condition = op->args[WF_VALUE];
  int out = g->iteration ? exit_successor(g->block) : -1;
  if (!condition || !wf_has_part(m->slice, op, WF_PART_RUNS) || (g->must_leave && out < 0)) {
    enter(self, g, g->threads, g->block->successors.at[wf_flow_of(&m->facts->flow, g->block)->to_exit]);
  } else if (out >= 0 && (g->must_leave || g->iteration->count >= max_trips(self, g->iteration))) {
    if (!wf_kind_of(self, g->block->loop)->spins &&
        count_takers(m, g->threads, condition, (uint32_t)out) < g->threads.count)
      cut_loop(self, g, condition);
    enter(self, g, g->threads, g->block->successors.at[out]);
  } else if (is_held_in_loop(m, g, op, out)) {
    enter(self, g, g->threads, g->block->successors.at[!out]);
  } else {
    if (out >= 0 && !g->iteration->count)
      self->first_gaps[g->block->loop->id] = gap_of(m, condition, g->threads.at[0]);
    split(self, g, condition);
  }
}
