// Cluster barriers, whose two halves can stand apart.
#include "repair/planner.h"

enum { FORM_COMPLETION = 0xFF };

void wf_add_cluster_barrier(wf_planner *planner, wf_repair *repair, const wf_op *place, uint32_t flags) {
  wf_add_to_repair(planner, repair, wf_draft_op(planner, WF_OP_CLUSTER_ARRIVE, 0, flags), place);
  wf_add_to_repair(planner, repair, wf_draft_op(planner, WF_OP_CLUSTER_WAIT, 0, flags & ~WF_RELAXED), place);
}

// A block that returns early is excused from the user's barrier, so it is made to attend.
static wf_repair *join_barrier(wf_planner *planner, const wf_op *arrival) {
  const wf_block *divider = wf_divider_of(planner->terrain.live, arrival->block, WF_LEVEL_CLUSTER);
  wf_ops bypasses = {0};
  if (!divider || !wf_find_bypasses(planner->arena, planner, divider, arrival, &bypasses) || !bypasses.count)
    return NULL;
  WF_EACH (bypass, bypasses) {
    const bool splits_block = wf_divider_of(planner->terrain.live, (*bypass)->block, WF_LEVEL_BLOCK);
    if (splits_block && !planner->program->annotations.cluster[0]) return NULL;
    if (planner->terrain.holds_up_peer[(*bypass)->id]) return NULL;
  }
  wf_repair *repair = wf_begin_repair(planner, WF_REMEDY_CLUSTER_BARRIER, bypasses.at[0]);
  WF_EACH (bypass, bypasses) wf_add_cluster_barrier(planner, repair, *bypass, 0);
  return repair;
}

// The user's arrival has no wait if no path from it comes to one before the next arrival or the exit.
static bool lacks_wait(const wf_planner *planner, const wf_op *arrival) {
  for (uint32_t i = arrival->block->index; i < planner->program->blocks.count; ++i)
    WF_EACH (op, planner->program->blocks.at[i]->ops)
      if ((*op)->order > arrival->order &&
          ((*op)->code == WF_OP_CLUSTER_WAIT || (*op)->code == WF_OP_CLUSTER_ARRIVE))
        return (*op)->code == WF_OP_CLUSTER_ARRIVE;
  return !arrival->block->loop || planner->terrain.cluster_pending[arrival->id];
}

static wf_repair *add_wait(wf_planner *planner, const wf_hazard *hazard, const wf_op *arrival) {
  wf_ops places = wf_places_for(planner->arena, planner, hazard);
  const wf_flow *flow = &planner->terrain.flow;
  WF_EACH (entry, places) {
    const wf_op *place = *entry;
    if (place->order <= arrival->order || place->block->loop != arrival->block->loop ||
        !planner->terrain.cluster_pending[place->id] || !wf_dominates(flow, arrival->block, place->block) ||
        wf_divider_of(planner->terrain.live, place->block, WF_LEVEL_BLOCK) ||
        !wf_is_safe_to_wait(planner, place, WF_REMEDY_WARP_BARRIER) ||
        planner->terrain.holds_up_peer[place->id])
      continue;
    wf_repair *repair = wf_begin_repair(planner, WF_REMEDY_CLUSTER_BARRIER, place);
    wf_add_to_repair(planner, repair, wf_draft_op(planner, WF_OP_CLUSTER_WAIT, 0, 0), place);
    return repair;
  }
  return NULL;
}

wf_repair *wf_complete_cluster_barrier(wf_planner *planner, const wf_hazard *hazard) {
  for (uint32_t id = 0; id < planner->facts->count; ++id) {
    const wf_op *op = planner->program->ops.at[id];
    if (op->code != WF_OP_CLUSTER_ARRIVE || !wf_covers(planner, hazard, op) ||
        wf_was_tried(planner, op, WF_REMEDY_CLUSTER_BARRIER, FORM_COMPLETION))
      continue;
    wf_repair *repair = lacks_wait(planner, op) ? add_wait(planner, hazard, op) : join_barrier(planner, op);
    if (!repair) continue;
    wf_mark_tried(planner, op, WF_REMEDY_CLUSTER_BARRIER, FORM_COMPLETION);
    return repair;
  }
  return NULL;
}

static bool pins_arrival(const wf_planner *planner, const wf_repair *repair, const wf_op *op) {
  if (op->code == WF_OP_CLUSTER_ARRIVE || op->code == WF_OP_CLUSTER_WAIT || op->code == WF_OP_UNKNOWN ||
      op->code == WF_OP_EXIT)
    return true;
  if (repair->ops.at[0]->flags & WF_RELAXED) return false;
  wf_object_set touched = wf_objects_touched(planner->facts, op);
  WF_EACH (hazard, planner->plan->seen.list)
    if (wf_set_has(&touched, hazard->first.object)) return true;
  return wf_is_synchronisation(op->code) ||
         wf_sets_meet(&touched, &planner->facts->in_space[WF_SPACE_SHARED]);
}

static const wf_op *earliest_place(const wf_planner *planner, const wf_repair *repair) {
  const wf_op *arrival = repair->ops.at[0], *earliest = NULL;
  const wf_block *home = arrival->block;
  const wf_flow *flow = &planner->facts->flow;
  for (uint32_t index = home->index + 1; index-- > (home->loop ? home->loop->header->index : 0);) {
    const wf_block *block = planner->program->blocks.at[index];
    bool equivalent =
        block->loop == home->loop && wf_dominates(flow, block, home) && wf_post_dominates(flow, home, block);
    for (uint32_t i = block == home ? wf_index_in_block(arrival) : block->ops.count; i-- > 0;) {
      const wf_op *op = block->ops.at[i];
      if (pins_arrival(planner, repair, op)) return earliest;
      // An aligned arrival waits for the rest of its warp.
      if (equivalent && op->flags & WF_PLACE && !planner->terrain.holds_up_signal[op->id]) earliest = op;
    }
  }
  return earliest;
}

bool wf_hoist_arrival(wf_planner *planner, wf_repair *repair) {
  wf_op *arrival = repair->ops.at[0];
  if (repair->splits || repair->ops.count != 2 || !(arrival->flags & WF_ALIGNED)) return false;
  const wf_op *place = earliest_place(planner, repair);
  if (!place) return false;
  wf_remove_op(arrival);
  wf_insert_op(planner->program, arrival, place);
  return true;
}
