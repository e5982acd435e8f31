// The wait that one side of a ring lacks. With S mbarriers, iteration k signals phase k / S of number k % S:
//
//   producer:  wait(&empty[k % S], ~(k / S) & 1);  fill(k % S);  arrive(&full[k % S]);     a turn behind
//   consumer:  wait(&full[k % S], k / S & 1);      use(k % S);   arrive(&empty[k % S]);    the same iteration
//
// A wait on a phase that never ends hangs, so it is added only where the facts show that each iteration of
// the signalling loop ends exactly that phase, and that both loops run equally often. The check of the
// repaired program then shows that the waiter holds nobody up, and that no later phase can end before it has
// looked.
#include "repair/planner.h"

#include "analysis/rings.h"
#include "import/working_copy.h"
#include "ir/target.h"

enum { MAX_SLOTS = 32, FORM_RING = 0xFE };

typedef struct ring {
  const wf_planner *planner;
  const wf_object *mbarriers;
  uint32_t slots;
  const wf_loop *signalling, *waiting;
  const wf_thread_set *waiters;
  int64_t expected, arrivals, bytes; // of each phase
} ring;

static uint32_t count_threads(const wf_thread_set *threads) {
  uint32_t count = 0;
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp)
    count += (uint32_t)__builtin_popcount(threads->lanes[warp]);
  return count;
}

static uint32_t last_thread(const wf_thread_set *threads) {
  uint32_t last = 0;
  WF_EACH_MEMBER (thread, threads) last = thread;
  return last;
}

// Whether the thread's index alone decides that it runs the block, once in each iteration of the loop.
static bool runs_each_time(const wf_planner *planner, const wf_block *block, const wf_loop *loop) {
  const wf_uniformity *all = planner->terrain.all;
  if (block->loop != loop || block == loop->header || !wf_audience_of(all, block)->exact) return false;
  WF_EACH (branch, wf_flow_of(all->flow, block)->controllers)
    if (*branch != loop->header && !wf_values_by_thread(all, wf_terminator(*branch)->args[WF_VALUE]))
      return false;
  return true;
}

// Threads below a waiter exist. Without any of one warp's, nothing would fill the buffers at all.
static bool are_sure_to_exist(const ring *self, const wf_thread_set *signallers) {
  uint32_t last = last_thread(signallers);
  return self->planner->terrain.all->shape_is_known || last < wf_next_thread(self->waiters, 0) ||
         last / WF_WARP_SIZE == wf_next_thread(signallers, 0) / WF_WARP_SIZE;
}

static bool is_fixed(const wf_op *operand) { return !operand || wf_is_constant(operand); }
static int64_t number_or(const wf_op *operand, int64_t otherwise) {
  return operand ? (int32_t)operand->number : otherwise;
}

// Adds what one operation contributes to each phase. Returns false if that is not known.
static bool count_signal(ring *self, const wf_op *op) {
  const wf_planner *planner = self->planner;
  const wf_thread_set *threads = &wf_audience_of(planner->terrain.all, op->block)->threads;
  if (op->guard || op->args[WF_MASK] || op->flags & (WF_TENSOR_MAP | WF_WORK_TICKET | WF_DROPS | WF_PAIR) ||
      !is_fixed(op->args[WF_COUNT]) || !is_fixed(op->args[WF_VALUE]))
    return false;
  if (!runs_each_time(planner, op->block, self->signalling) || !are_sure_to_exist(self, threads) ||
      !wf_goes_round(planner->facts, op->args[WF_MBARRIER], self->signalling, self->mbarriers, self->slots))
    return false;
  int64_t count = count_threads(threads);
  if (op->code == WF_OP_ASYNC_COPY) {
    self->bytes -= count * number_or(op->args[WF_COUNT], 0);
  } else if (!(op->flags & WF_INCREMENTS)) {
    self->arrivals += count * number_or(op->args[WF_COUNT], 1);
    self->bytes += count * number_or(op->args[WF_VALUE], 0);
  }
  return true;
}

static bool count_use(ring *self, const wf_op *op) {
  if (!wf_set_has(wf_pointees(self->planner->facts, op->args[WF_MBARRIER]), self->mbarriers)) return false;
  if (op->code == WF_OP_MBARRIER_TEST) return true;
  if (op->code == WF_OP_MBARRIER_INVALIDATE) return false;
  if (op->code != WF_OP_MBARRIER_INIT) return count_signal(self, op);
  int64_t count = wf_is_constant(op->args[WF_COUNT]) ? number_or(op->args[WF_COUNT], 0) : 0;
  bool agrees = count > 0 && (!self->expected || self->expected == count);
  self->expected = count;
  return agrees && op->order < wf_terminator(self->signalling->header)->order &&
         op->order < wf_terminator(self->waiting->header)->order;
}

// A wait that no run has checked may stand between a signal and its waiter.
static bool has_unchecked_wait(const wf_planner *planner) {
  WF_EACH (op, planner->program->ops)
    if (!((*op)->flags & WF_INSERTED) &&
        wf_handshake_of(&planner->slice->handshakes, *op) != WF_AWAITS_REGISTERS &&
        wf_is_unchecked_wait(planner, *op))
      return true;
  return false;
}

static bool ends_a_phase_each_iteration(ring *self) {
  WF_EACH (entry, self->planner->program->ops) {
    const wf_op *op = *entry;
    if (op->code == WF_OP_EXIT || op->code == WF_OP_UNKNOWN) return false;
    const wf_object_set touched = wf_objects_touched(self->planner->facts, op);
    if (!(op->flags & WF_INSERTED) && wf_set_has(&touched, self->mbarriers) && !count_use(self, op))
      return false;
  }
  return self->expected && self->arrivals == self->expected && !self->bytes;
}

// The wait keeps its count in a local variable, so it must stand in the function that holds the loop.
static bool is_in_loops_function(const wf_planner *planner, const wf_op *place, const wf_loop *loop) {
  const wf_origin own = wf_origin_of(planner->program->workshop, planner->arena, place->tag),
                  header = wf_origin_of(planner->program->workshop, planner->arena,
                                        wf_terminator(loop->header)->tag);
  bool same = own.count && own.count == header.count;
  for (uint32_t i = 1; same && i < own.count; ++i) same = own.at[i] == header.at[i];
  return same;
}

// The latest place before the access that each of its threads passes once in every iteration.
static const wf_op *find_place(const wf_planner *planner, const wf_op *access, const wf_loop *loop) {
  for (const wf_block *block = access->block; block != loop->header;
       block = wf_flow_of(&planner->facts->flow, block)->dominator) {
    if (!runs_each_time(planner, block, loop)) continue;
    for (uint32_t i = block == access->block ? wf_index_in_block(access) + 1 : block->ops.count; i-- > 0;) {
      const wf_op *op = block->ops.at[i];
      // A copy's bytes are expected before it is issued, and neither may come before the wait.
      bool follows_signal = false;
      for (uint32_t k = 0; k < i && access->args[WF_MBARRIER]; ++k)
        follows_signal |= block->ops.at[k]->code == WF_OP_MBARRIER_ARRIVE;
      if (op->flags & WF_PLACE && !follows_signal && is_in_loops_function(planner, op, loop)) return op;
    }
  }
  return NULL;
}

static const wf_loop *outermost_loop(const wf_op *op) {
  const wf_loop *loop = op->block->loop;
  while (loop && loop->parent) loop = loop->parent;
  return loop;
}

static wf_op *address_of(const wf_planner *planner, const wf_object *object) {
  WF_EACH (op, planner->program->blocks.at[0]->ops)
    if ((*op)->code == WF_OP_OBJECT && (*op)->object == object) return *op;
  return NULL;
}

// For the phase that is signalled in this iteration, or `turns` whole turns earlier. The one before the first
// has ended already.
static wf_op *draft_wait(wf_planner *planner, const ring *self, uint32_t turns) {
  wf_op *wait = wf_draft_op(planner, WF_OP_MBARRIER_TEST, 0, WF_PARITY | WF_BLOCKS),
        *iteration = wf_draft_op(planner, WF_OP_SPECIAL, WF_ITERATION, 0);
  wf_op *slot = wf_draft_immediate(planner, WF_OP_UREM, iteration, self->slots),
        *turn = wf_draft_immediate(planner, WF_OP_UDIV, iteration, self->slots);
  wait->object = planner->program->objects.at[self->mbarriers->id];
  wait->number = turns;
  wait->args[WF_MBARRIER] = wf_draft_binary(planner, WF_OP_ADD, address_of(planner, self->mbarriers),
                                            wf_draft_immediate(planner, WF_OP_MUL, slot, WF_MBARRIER_BYTES));
  wait->args[WF_VALUE] =
      wf_draft_immediate(planner, WF_OP_AND, wf_draft_immediate(planner, WF_OP_ADD, turn, turns), 1);
  return wait;
}

static wf_repair *find_wait(const wf_planner *planner, const wf_object *mbarriers, const wf_loop *loop) {
  for (uint32_t i = planner->round_start; i < planner->plan->repairs.count; ++i) {
    wf_repair *repair = planner->plan->repairs.at[i];
    if (repair->ops.count && repair->ops.at[0]->object == mbarriers && repair->place->block->loop == loop)
      return repair;
  }
  return NULL;
}

wf_repair *wf_await_ring(wf_planner *planner, const wf_hazard *hazard) {
  const wf_unawaited *missed = &hazard->unawaited;
  if (!missed->signal || planner->slice->uses_cluster || !wf_has_parity_wait(planner->program)) return NULL;
  ring self = {planner,
               missed->mbarrier,
               (uint32_t)(missed->mbarrier->size / WF_MBARRIER_BYTES),
               outermost_loop(missed->signal),
               outermost_loop(hazard->until),
               .waiters = NULL};
  if (self.mbarriers->dynamic || !self.slots || self.slots > MAX_SLOTS || !self.signalling || !self.waiting ||
      !address_of(planner, self.mbarriers))
    return NULL;
  wf_repair *repair = find_wait(planner, self.mbarriers, self.waiting);
  if (repair) return repair;
  // A refill waits a turn behind. A read that has run ahead of its data meets the fill of the turn before.
  bool is_behind = hazard->second.writes;
  if (hazard->first.writes == is_behind || (missed->lag != self.slots && (is_behind || missed->lag)))
    return NULL;
  const wf_op *place = find_place(planner, hazard->until, self.waiting);
  if (!place || wf_was_tried(planner, place, WF_REMEDY_WAIT, FORM_RING)) return NULL;
  self.waiters = &wf_audience_of(planner->terrain.all, place->block)->threads;
  if (!wf_run_equally_often(planner->facts, self.signalling, self.waiting) ||
      !ends_a_phase_each_iteration(&self) || !wf_is_rehearsed(planner->plan->survey, missed->signal) ||
      has_unchecked_wait(planner))
    return NULL;
  wf_mark_tried(planner, place, WF_REMEDY_WAIT, FORM_RING);
  repair = wf_begin_repair(planner, WF_REMEDY_WAIT, place);
  wf_add_to_repair(planner, repair, draft_wait(planner, &self, is_behind), place);
  return repair;
}
