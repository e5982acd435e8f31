// A hand-over from one arm of a branch to another that must not wait for the other arms to end, as between
// the roles of a pipeline. The writer arrives just after its write, and everyone else as soon as they part
// from it.
#include "repair/planner.h"

// The first place after the write that is outside the loops which the reader is not in.
static const wf_op *place_after_write(const wf_planner *planner, const wf_hazard *hazard) {
  for (const wf_block *block = hazard->from->block; block;
       block = wf_flow_of(&planner->facts->flow, block)->post_dominator) {
    if (!wf_loop_contains(block->loop, hazard->until->block) || block->index < hazard->from->block->index)
      continue;
    WF_EACH (op, block->ops)
      if ((*op)->flags & WF_PLACE && (*op)->order > hazard->from->order) return *op;
  }
  return NULL;
}

// Those who have parted are at the barrier already, so nothing on the writer's way may wait for them.
static bool may_wait_on_the_way(const wf_planner *planner, const wf_block *block, const wf_op *place) {
  bool whole_warps = wf_audience_of(planner->terrain.all, block)->level >= WF_LEVEL_WARP;
  WF_EACH (op, block->ops) {
    if (*op == place) break;
    bool meets_lanes = (*op)->code == WF_OP_WARP_BARRIER || wf_is_exchange((*op)->code);
    if (wf_spans_warps(*op) || wf_handshake_of(&planner->slice->handshakes, *op) & WF_AWAITS ||
        (meets_lanes && !whole_warps))
      return true;
  }
  return block->loop && planner->slice->loops[block->loop->id].spins;
}

// The blocks from `divider` on through which a thread can still come to `place`, which is the first of them.
static wf_blocks find_way(wf_arena *arena, const wf_block *divider, const wf_op *place, bool *on_way) {
  wf_blocks way = {0};
  WF_PUSH(arena, way, place->block);
  on_way[place->block->index] = true;
  for (uint32_t i = 0; i < way.count; ++i) {
    const wf_block *block = way.at[i];
    for (uint32_t k = 0; block != divider && k < block->predecessors.count; ++k) {
      wf_block *before = block->predecessors.at[k];
      if (!on_way[before->index]) WF_PUSH(arena, way, before);
      on_way[before->index] = true;
    }
  }
  return way;
}

wf_ops wf_find_handover(wf_planner *planner, const wf_hazard *hazard) {
  const wf_flow *flow = &planner->facts->flow;
  const wf_op *place = place_after_write(planner, hazard);
  const wf_block *divider = place ? wf_divider_of(planner->terrain.all, place->block, WF_LEVEL_BLOCK) : NULL;
  if (!divider || divider->loop != place->block->loop || wf_flow_of(flow, divider)->left ||
      !wf_dominates(flow, divider, place->block) || !wf_dominates(flow, divider, hazard->until->block) ||
      !wf_is_safe_to_wait(planner, wf_terminator(divider), WF_REMEDY_BLOCK_BARRIER) ||
      wf_would_mix_splits(planner, divider, WF_REMEDY_BLOCK_BARRIER, false))
    return (wf_ops){0};
  bool *on_way = WF_NEW_ARRAY(planner->arena, bool, planner->program->blocks.count);
  wf_blocks way = find_way(planner->arena, divider, place, on_way);
  wf_ops arrivals = {0};
  WF_PUSH(planner->arena, arrivals, planner->program->ops.at[place->id]);
  WF_EACH (block, way) {
    if (*block != divider && may_wait_on_the_way(planner, *block, place)) return (wf_ops){0};
    for (uint32_t i = 0; *block != place->block && i < (*block)->successors.count; ++i) {
      const wf_block *next = (*block)->successors.at[i];
      if (on_way[next->index]) continue;
      if (next->ops.at[0]->code != WF_OP_EDGE || !(next->ops.at[0]->flags & WF_PLACE)) return (wf_ops){0};
      WF_PUSH(planner->arena, arrivals, next->ops.at[0]);
    }
  }
  return arrivals;
}
