// Splits a thread-dependent branch round a barrier. From sm_70 threads may meet at one barrier from different
// instructions, so each path through the branch gets exactly one arrival and the control flow stays as it is.
#include "repair/planner.h"

static bool may_hold_up(const wf_planner *planner, const wf_op *op, const wf_op *place) {
  bool own_barrier =
      op->flags & WF_INSERTED || (place && op->block == place->block && place->code == WF_OP_CLUSTER_ARRIVE);
  bool waits = op->code == WF_OP_CLUSTER_WAIT || op->code == WF_OP_CLUSTER_ARRIVE ||
               (op->code == WF_OP_BARRIER && !op->args[WF_COUNT]) || op->flags & WF_MAY_SYNCHRONISE;
  return (waits && !own_barrier) || wf_is_unchecked_wait(planner, op) ||
         (op->block->loop && planner->slice->loops[op->block->loop->id].spins_on_global);
}

static bool region_may_hold_up(const wf_planner *planner, const wf_block *divider, const wf_op *place) {
  WF_EACH (block, wf_flow_of(&planner->terrain.flow, divider)->region)
    WF_EACH (op, (*block)->ops)
      if (may_hold_up(planner, *op, place)) return true;
  return false;
}

bool wf_would_mix_splits(const wf_planner *planner, const wf_block *divider, wf_remedy remedy, bool drains) {
  WF_EACH (entry, planner->plan->repairs) {
    const wf_repair *repair = *entry;
    if (repair->withdrawn || !repair->splits || (repair->remedy == remedy && repair->drains == drains))
      continue;
    WF_EACH (block, wf_flow_of(&planner->terrain.flow, divider)->region)
      if (*block == repair->place->block) return true;
  }
  return false;
}

// Where the branch's paths meet, or null if they only exit.
static const wf_block *meeting_point(const wf_planner *planner, const wf_block *divider) {
  const wf_block *meeting = wf_flow_of(&planner->terrain.flow, divider)->post_dominator;
  return meeting ? meeting : wf_flow_of(&planner->facts->flow, divider)->post_dominator;
}

// The place at the end of a block, if nothing of note comes after it.
static const wf_op *last_place(const wf_block *block) {
  const wf_op *place = wf_place_at(wf_terminator(block));
  return place && (place->code == WF_OP_EDGE || place == wf_terminator(block)) ? place : NULL;
}

enum { OUTSIDE, BEFORE, AFTER };

bool wf_find_bypasses(wf_arena *arena, const wf_planner *planner, const wf_block *divider, const wf_op *place,
                      wf_ops *bypasses) {
  const wf_block *meeting = meeting_point(planner, divider);
  bool repeats = wf_flow_of(&planner->terrain.flow, divider)->left || place->block->loop != divider->loop;
  if (!meeting || repeats || region_may_hold_up(planner, divider, place)) return false;
  const wf_program *program = planner->program;
  uint32_t end = meeting->index > divider->index ? meeting->index
                 : divider->loop                 ? divider->loop->last->index + 1
                                                 : 0;
  if (place->block->index >= end) return false;
  uint8_t *side = WF_NEW_ARRAY(arena, uint8_t, program->blocks.count);
  side[divider->index] = BEFORE;
  side[place->block->index] = side[meeting->index] = AFTER;
  for (uint32_t i = divider->index; i < end; ++i)
    WF_EACH (next, program->blocks.at[i]->successors)
      if ((*next)->index > i && side[i] > side[(*next)->index]) side[(*next)->index] = side[i];
  side[divider->index] = BEFORE;
  for (uint32_t i = divider->index; i < end; ++i) {
    const wf_block *block = program->blocks.at[i],
                   *next = block->successors.count ? block->successors.at[0] : NULL;
    bool joins = next && next != place->block &&
                 (next == meeting || (next->index < end && side[next->index] == AFTER));
    if (side[i] != BEFORE || block->successors.count != 1 || !joins) continue;
    const wf_op *bypass = last_place(block);
    if (!bypass || block->loop != divider->loop) return false;
    WF_PUSH(arena, *bypasses, program->ops.at[bypass->id]);
  }
  return true;
}

bool wf_keeps_step(const wf_planner *planner, const wf_block *divider, const wf_op *place) {
  const wf_flow *flow = &planner->terrain.flow;
  const wf_block *meeting = meeting_point(planner, divider);
  const wf_loop *outermost = NULL;
  for (const wf_loop *loop = place->block->loop; !wf_loop_contains(loop, meeting); loop = loop->parent)
    outermost = loop;
  WF_EACH (branch, wf_flow_of(flow, place->block)->controllers) {
    bool divides = planner->terrain.live->levels[wf_terminator(*branch)->id] < WF_LEVEL_BLOCK;
    if (outermost && divides && wf_loop_contains(outermost, *branch) &&
        wf_flow_of(flow, *branch)->left != outermost)
      return false;
  }
  return true;
}

const wf_op *wf_find_drain(const wf_planner *planner, const wf_block *divider) {
  const wf_block *meeting = meeting_point(planner, divider);
  if (!meeting || wf_is_header(meeting) || region_may_hold_up(planner, divider, NULL)) return NULL;
  if (wf_is_kept(&planner->terrain.flow, meeting) &&
      wf_divider_of(planner->terrain.live, meeting, WF_LEVEL_BLOCK))
    return NULL;
  WF_EACH (op, meeting->ops)
    if ((*op)->flags & WF_PLACE) return *op;
  return NULL;
}
