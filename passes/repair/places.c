// The places that lie on every path between a hazard's two ends.
#include "repair/planner.h"

const wf_op *wf_place_at(const wf_op *op) {
  for (uint32_t i = wf_index_in_block(op) + 1; i-- > 0;)
    if (op->block->ops.at[i]->flags & WF_PLACE) return op->block->ops.at[i];
  return NULL;
}

// A repair shares the order of the operation that it precedes.
static bool follows(const wf_op *place, const wf_op *op) {
  return place->order > op->order || (place->order == op->order && op->flags & WF_INSERTED);
}

static bool precedes(const wf_op *place, const wf_op *op) {
  return place->order < op->order || (place->order == op->order && !(op->flags & WF_INSERTED));
}

static bool runs_every_iteration(const wf_flow *flow, const wf_loop *loop, const wf_block *block) {
  WF_EACH (latch, loop->header->predecessors)
    if (wf_loop_contains(loop, *latch) && !wf_dominates(flow, block, *latch)) return false;
  return true;
}

bool wf_covers(const wf_planner *planner, const wf_hazard *hazard, const wf_op *place) {
  const wf_flow *flow = &planner->terrain.flow;
  const wf_block *block = place->block;
  const wf_loop *carrier = hazard->carrier;
  bool after = follows(place, hazard->from), before = precedes(place, hazard->until);
  if (carrier ? !wf_loop_contains(carrier, block) : !(after && before)) return false;
  if (before && wf_dominates(flow, block, hazard->until->block)) return true;
  if (after && wf_post_dominates(flow, block, hazard->from->block)) return true;
  return carrier && (after || before || hazard->traits & WF_TRAIT_DISTANT) &&
         runs_every_iteration(flow, carrier, block);
}

static void add_last_place(wf_arena *arena, const wf_planner *planner, const wf_hazard *hazard,
                           const wf_block *block, bool after_from, wf_ops *places) {
  bool ends_here = block == hazard->until->block && !after_from;
  uint32_t end = ends_here ? wf_index_in_block(hazard->until) + 1 : block->ops.count;
  for (uint32_t i = end; i-- > 0;) {
    wf_op *op = block->ops.at[i];
    if (!(op->flags & WF_PLACE) || (ends_here && !precedes(op, hazard->until))) continue;
    WF_EACH (known, *places)
      if (*known == op) return;
    if (wf_covers(planner, hazard, op)) WF_PUSH(arena, *places, op);
    return;
  }
}

enum { MAX_PLACES = 64 };

wf_ops wf_places_for(wf_arena *arena, const wf_planner *planner, const wf_hazard *hazard) {
  const wf_flow *flow = &planner->terrain.flow;
  const wf_loop *carrier = hazard->carrier;
  uint32_t first = (carrier ? carrier->header : hazard->from->block)->index;
  uint32_t last = (carrier ? carrier->last : hazard->until->block)->index;
  wf_ops places = {0};
  for (const wf_block *block = hazard->until->block;
       block && block->index >= first && places.count < MAX_PLACES;
       block = wf_flow_of(flow, block)->dominator)
    add_last_place(arena, planner, hazard, block, false, &places);
  uint32_t limit = places.count + MAX_PLACES;
  for (const wf_block *block = hazard->from->block; block && places.count < limit;
       block = wf_flow_of(flow, block)->post_dominator)
    if (block->index >= hazard->from->block->index && block->index <= last)
      add_last_place(arena, planner, hazard, block, carrier != NULL, &places);
  WF_EACH (latch, *(carrier ? &carrier->header->predecessors : &(wf_blocks){0}))
    if (wf_loop_contains(carrier, *latch)) add_last_place(arena, planner, hazard, *latch, true, &places);
  return places;
}

bool wf_in_opposite_arms(const wf_planner *planner, const wf_hazard *hazard) {
  const wf_block *from = hazard->from->block, *until = hazard->until->block;
  if (hazard->carrier || from == until) return false;
  if (from->index > until->index) {
    from = until;
    until = hazard->from->block;
  }
  // Leaving a loop takes its back edge first.
  for (const wf_loop *loop = from->loop; !wf_loop_contains(loop, until); loop = loop->parent)
    from = loop->header;
  if (wf_dominates(&planner->facts->flow, from, until)) return false;
  wf_arena arena = {0};
  bool *reached = WF_NEW_ARRAY(&arena, bool, planner->program->blocks.count);
  reached[from->index] = true;
  for (uint32_t i = from->index; i < until->index; ++i)
    WF_EACH (next, planner->program->blocks.at[i]->successors)
      reached[(*next)->index] |= reached[i] && (*next)->index > i;
  bool opposite = !reached[until->index];
  wf_arena_free(&arena);
  return opposite;
}
