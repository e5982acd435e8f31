// The wait for a bulk load whose mbarrier nobody waits on. A wait on a phase that never ends hangs, so it is
// added only where one thread sets up the mbarrier's only phase from constants. That thread then waits, which
// depends on no other, and a barrier passes the data on.
#include "repair/planner.h"

static bool is_one_thread(const wf_thread_set *threads) {
  int count = 0;
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp) count += __builtin_popcount(threads->lanes[warp]);
  return count == 1;
}

// The variable that an operation signals, if that holds one mbarrier and nothing else.
static wf_object *mbarrier_of(const wf_planner *planner, const wf_op *op) {
  wf_object *found = NULL;
  WF_EACH (object, planner->program->objects) {
    if (!wf_set_has(wf_pointees(planner->facts, op->args[WF_MBARRIER]), *object)) continue;
    if (found) return NULL;
    found = *object;
  }
  return found && found->space == WF_SPACE_SHARED && !found->dynamic && found->size == WF_MBARRIER_BYTES
             ? found
             : NULL;
}

static bool is_fixed(const wf_op *operand) { return !operand || wf_is_constant(operand); }

// Whether the operation runs once whenever `copy` does, in the same thread, and counts the same every time.
static bool goes_with(const wf_planner *planner, const wf_op *op, const wf_op *copy) {
  const wf_audience *own = wf_audience_of(planner->terrain.all, op->block);
  if (op->guard || op->block->loop || op->flags & (WF_TENSOR_MAP | WF_WORK_TICKET)) return false;
  if (!is_fixed(op->args[WF_COUNT]) || !is_fixed(op->args[WF_VALUE]) || !is_one_thread(&own->threads))
    return false;
  if (op->block == copy->block) return true;
  // The mbarrier may be initialised earlier, under a branch that picks the same thread.
  if (op->code != WF_OP_MBARRIER_INIT || op->order > copy->order) return false;
  return own->exact && !(wf_control_of(planner->facts, op) & ~WF_ON_THREAD) &&
         wf_is_subset(&own->threads, &wf_audience_of(planner->terrain.all, copy->block)->threads);
}

static int64_t count_of(const wf_op *operand, int64_t otherwise) {
  return operand ? (int32_t)operand->number : otherwise;
}

// Whether the mbarrier is used only to set up one phase, which gets all the arrivals and bytes that it
// expects.
static bool has_one_phase(const wf_planner *planner, const wf_object *mbarrier, const wf_op *copy) {
  int64_t arrivals = 0, bytes = 0;
  unsigned initialisations = 0;
  WF_EACH (block, planner->program->blocks)
    WF_EACH (entry, (*block)->ops) {
      const wf_op *op = *entry;
      wf_object_set touched = wf_objects_touched(planner->facts, op);
      if (op->code == WF_OP_EDGE || !wf_set_has(&touched, mbarrier)) continue;
      if (!goes_with(planner, op, copy) || mbarrier_of(planner, op) != mbarrier) return false;
      if (op->code == WF_OP_MBARRIER_INIT) {
        ++initialisations;
        arrivals += count_of(op->args[WF_COUNT], 0);
      } else if (op->code == WF_OP_MBARRIER_ARRIVE && initialisations) {
        arrivals -= count_of(op->args[WF_COUNT], 1);
        bytes += count_of(op->args[WF_VALUE], 0);
      } else if (op->code == WF_OP_ASYNC_COPY && initialisations) {
        bytes -= count_of(op->args[WF_COUNT], 0);
      } else {
        return false;
      }
    }
  return initialisations == 1 && !arrivals && !bytes;
}

static wf_repair *find_wait(const wf_planner *planner, const wf_object *mbarrier) {
  for (uint32_t i = planner->round_start; i < planner->plan->repairs.count; ++i) {
    wf_repair *repair = planner->plan->repairs.at[i];
    if (repair->ops.count && repair->ops.at[0]->object == mbarrier) return repair;
  }
  return NULL;
}

wf_repair *wf_await_bulk_load(wf_planner *planner, const wf_hazard *hazard) {
  const wf_op *copy = hazard->first.op, *place = wf_terminator(copy->block);
  wf_object *mbarrier = copy->code == WF_OP_ASYNC_COPY ? mbarrier_of(planner, copy) : NULL;
  if (!mbarrier || planner->slice->uses_cluster) return NULL;
  wf_repair *repair = find_wait(planner, mbarrier);
  if (repair) return repair;
  if (!(place->flags & WF_PLACE) || hazard->until->order <= place->order ||
      wf_was_tried(planner, copy, WF_REMEDY_WAIT, UINT8_MAX) || !has_one_phase(planner, mbarrier, copy))
    return NULL;
  wf_mark_tried(planner, copy, WF_REMEDY_WAIT, UINT8_MAX);
  wf_op *wait = wf_draft_op(planner, WF_OP_MBARRIER_TEST, 0, WF_PARITY | WF_BLOCKS);
  wait->object = mbarrier;
  wait->args[WF_MBARRIER] = copy->args[WF_MBARRIER];
  wait->args[WF_VALUE] = wf_draft_constant(planner, 0);
  repair = wf_begin_repair(planner, WF_REMEDY_WAIT, place);
  wf_add_to_repair(planner, repair, wait, place);
  return repair;
}
