// The wait for a bulk load whose mbarrier nobody waits on. A wait on a phase that never ends hangs, so it is
// added only where one thread sets up the mbarrier's only phase from constants. That thread then waits, which
// depends on no other, and a barrier passes the data on.
#include "repair/planner.h"

static bool is_one_thread(const wf_thread_set *threads) {
  int count = 0;
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp) count += __builtin_popcount(threads->lanes[warp]);
  return count == 1;
}

// Whether the operation runs once whenever `copy` does, in the same thread, and counts the same every time.
static bool goes_with(const wf_planner *planner, const wf_op *op, const wf_op *copy) {
  const wf_facts *facts = planner->facts;
  const wf_audience *own = wf_audience_of(planner->terrain.all, op->block);
  if (op->guard || op->block->loop || op->flags & (WF_TENSOR_MAP | WF_WORK_TICKET) ||
      wf_depends(facts, op->args[WF_COUNT]) || wf_depends(facts, op->args[WF_VALUE]))
    return false;
  return (op->block == copy->block || !(wf_control_of(facts, op) & ~WF_ON_THREAD)) &&
         is_one_thread(&own->threads) &&
         wf_is_subset(&own->threads, &wf_audience_of(planner->terrain.all, copy->block)->threads) &&
         (op->block == copy->block || op->code == WF_OP_MBARRIER_INIT);
}

// Whether the mbarrier is used only to set up the phase that `copy` ends.
static bool has_one_phase(const wf_planner *planner, const wf_object *mbarrier, const wf_op *copy) {
  WF_EACH (entry, planner->program->ops) {
    const wf_op *op = *entry;
    wf_object_set touched = wf_objects_touched(planner->facts, op);
    if (op->code == WF_OP_EDGE || !wf_set_has(&touched, mbarrier)) continue;
    bool sets_up =
        op->code == WF_OP_MBARRIER_INIT || op->code == WF_OP_MBARRIER_ARRIVE || op->code == WF_OP_ASYNC_COPY;
    if (!sets_up || !goes_with(planner, op, copy)) return false;
  }
  return true;
}

// The variable that the copy signals, if that holds one mbarrier and nothing else.
static wf_object *mbarrier_of(const wf_planner *planner, const wf_op *copy) {
  wf_object *found = NULL;
  WF_EACH (object, planner->program->objects) {
    if (!wf_set_has(wf_pointees(planner->facts, copy->args[WF_MBARRIER]), *object)) continue;
    if (found) return NULL;
    found = *object;
  }
  return found && found->space == WF_SPACE_SHARED && !found->dynamic && found->size == WF_MBARRIER_BYTES
             ? found
             : NULL;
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
