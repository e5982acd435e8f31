// Chooses the barrier for a hazard: in the shallowest loop, then the narrowest, then the one that mends most.
#include "repair/planner.h"

#include "ir/target.h"
#include "support/math.h"

enum { FIRST_SPLITTING_ARCHITECTURE = 70 };

typedef enum form {
  FORM_PLAIN,
  FORM_LANES,  // a warp barrier for the lanes that a branch on the thread index selects
  FORM_TILE,   // a warp barrier for each aligned group of lanes
  FORM_BESIDE, // a warp barrier beside an instruction that the whole warp must run together
  FORM_SPLIT,
  FORM_DRAIN, // in a loop that only some threads run; the others keep arriving after it
  FORM_HANDOVER,
} form;

// In rising cost. A barrier of the whole block that needs no new id goes before one for a role.
static const struct {
  wf_remedy remedy;
  form form;
} OPTIONS[] = {
    {WF_REMEDY_WARP_BARRIER, FORM_PLAIN},    {WF_REMEDY_WARP_BARRIER, FORM_LANES},
    {WF_REMEDY_WARP_BARRIER, FORM_TILE},     {WF_REMEDY_WARP_BARRIER, FORM_BESIDE},
    {WF_REMEDY_WARP_BARRIER, FORM_SPLIT},    {WF_REMEDY_BLOCK_BARRIER, FORM_PLAIN},
    {WF_REMEDY_ROLE_BARRIER, FORM_PLAIN},    {WF_REMEDY_BLOCK_BARRIER, FORM_SPLIT},
    {WF_REMEDY_BLOCK_BARRIER, FORM_DRAIN},   {WF_REMEDY_CLUSTER_BARRIER, FORM_PLAIN},
    {WF_REMEDY_CLUSTER_BARRIER, FORM_SPLIT},
};

typedef struct choice {
  const wf_op *place;
  unsigned option;
  uint64_t cost;
} choice;

static unsigned level_for(wf_remedy remedy) {
  return remedy == WF_REMEDY_WARP_BARRIER      ? WF_LEVEL_WARP
         : remedy == WF_REMEDY_CLUSTER_BARRIER ? WF_LEVEL_CLUSTER
                                               : WF_LEVEL_BLOCK;
}

static bool is_wide_enough(const wf_planner *planner, wf_remedy remedy, const wf_hazard *hazard) {
  if (remedy == WF_REMEDY_WARP_BARRIER) return wf_stays_in_warp(planner, hazard);
  return remedy == WF_REMEDY_CLUSTER_BARRIER ||
         (remedy > WF_REMEDY_WARP_BARRIER && hazard->scope <= WF_SCOPE_BLOCK);
}

static const wf_thread_set *threads_at(const wf_planner *planner, const wf_op *op) {
  return &wf_audience_of(planner->terrain.all, op->block)->threads;
}

static bool holds_both_ends(const wf_planner *planner, const wf_op *place, const wf_hazard *hazard) {
  return wf_is_subset(threads_at(planner, hazard->from), threads_at(planner, place)) &&
         wf_is_subset(threads_at(planner, hazard->until), threads_at(planner, place));
}

// The lanes of the audience, if they are the same in each of its warps; otherwise zero.
static uint32_t common_lanes(const wf_audience *audience) {
  uint32_t lanes = 0;
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp) {
    uint32_t own = audience->threads.lanes[warp];
    if (own && lanes && own != lanes) return 0;
    lanes |= own;
  }
  return audience->exact && audience->role_level >= WF_LEVEL_WARP ? lanes : 0;
}

// A relaxed arrival shows that a block has started, but not that its accesses are over.
static bool is_relaxed(const wf_hazard *hazard) { return hazard->lack == WF_LACK_START; }

static bool orders(const wf_planner *planner, const wf_repair *repair, const wf_hazard *hazard) {
  if (repair->withdrawn || !is_wide_enough(planner, repair->remedy, hazard)) return false;
  if (repair->ops.at[0]->flags & WF_RELAXED && !is_relaxed(hazard)) return false;
  bool everyone = repair->splits ||
                  !wf_divider_of(planner->terrain.live, repair->place->block, level_for(repair->remedy));
  return wf_covers(planner, hazard, repair->place) &&
         (everyone || holds_both_ends(planner, repair->place, hazard));
}

// What is missing when one thread signals for its warp or its role: an edge from the others to that one.
static wf_hazard up_to_relay(wf_hazard hazard) {
  hazard.until = hazard.relay;
  hazard.carrier = NULL;
  hazard.scope = hazard.traits & WF_TRAIT_FAR_RELAY ? WF_SCOPE_BLOCK : WF_SCOPE_WARP;
  hazard.traits = WF_TRAIT_RELAYED;
  return hazard;
}

bool wf_barrier_mends(const wf_planner *planner, const wf_repair *repair, const wf_hazard *hazard) {
  if (!hazard->relay || repair->remedy > WF_REMEDY_ROLE_BARRIER) return orders(planner, repair, hazard);
  wf_hazard relayed = up_to_relay(*hazard);
  return orders(planner, repair, &relayed) ||
         (repair->remedy == WF_REMEDY_ROLE_BARRIER && orders(planner, repair, hazard));
}

// Whether threads may arrive at one barrier from different instructions.
static bool target_can_split(const wf_planner *planner) {
  unsigned architecture = planner->program->annotations.architecture;
  return !architecture || architecture >= FIRST_SPLITTING_ARCHITECTURE;
}

static bool can_split(const wf_planner *planner, const wf_block *divider, const wf_op *place,
                      wf_remedy remedy) {
  const wf_annotations *stated = &planner->program->annotations;
  // Launched without a cluster, a cluster barrier is an aligned barrier of the block.
  bool splits_block = wf_divider_of(planner->terrain.live, place->block, WF_LEVEL_BLOCK);
  if (remedy == WF_REMEDY_CLUSTER_BARRIER && splits_block && !stated->cluster[0]) return false;
  wf_arena arena = {0};
  wf_ops bypasses = {0};
  bool found = wf_find_bypasses(&arena, planner, divider, place, &bypasses);
  wf_arena_free(&arena);
  return found;
}

static bool is_drained(const wf_op *place) {
  WF_EACH (op, place->block->ops)
    if ((*op)->code == WF_OP_BARRIER && (*op)->variant == WF_BARRIER_DRAIN) return true;
  return false;
}

// Outside a loop a split is cheaper, unless the branch is drained already.
static bool can_drain(const wf_planner *planner, const wf_block *divider, const wf_op *place) {
  const wf_op *drain = wf_find_drain(planner, divider);
  return drain && (place->block->loop || is_drained(drain)) && wf_keeps_step(planner, divider, place);
}

// `ldmatrix` and `wmma` wait for every lane, at that very instruction. So a loop such as
// `for (int k = threadIdx.x; k < n; k += 32)` round one is right only if the lanes leave it together.
static bool needs_whole_warp(const wf_block *block) {
  WF_EACH (op, block->ops)
    if (((*op)->code == WF_OP_MATRIX || (*op)->code == WF_OP_TILE) && !(*op)->guard) return true;
  return false;
}

static bool fits(wf_planner *planner, const wf_hazard *hazard, const wf_op *place, unsigned option) {
  wf_remedy remedy = OPTIONS[option].remedy;
  if ((remedy == WF_REMEDY_CLUSTER_BARRIER) != (hazard->scope == WF_SCOPE_CLUSTER) ||
      !is_wide_enough(planner, remedy, hazard))
    return false;
  wf_remedy relaying = hazard->scope == WF_SCOPE_WARP ? WF_REMEDY_WARP_BARRIER : WF_REMEDY_ROLE_BARRIER;
  if (hazard->traits & WF_TRAIT_RELAYED && remedy != relaying) return false;
  if (wf_was_tried(planner, place, remedy, OPTIONS[option].form) ||
      !wf_is_safe_to_wait(planner, place, remedy))
    return false;
  if (remedy == WF_REMEDY_WARP_BARRIER && !wf_has_warp_barrier(planner->program)) return false;
  if (remedy == WF_REMEDY_BLOCK_BARRIER && wf_block_barrier_id(planner) < 0) return false;
  const wf_audience *audience = wf_audience_of(planner->terrain.live, place->block);
  const wf_block *divider = wf_divider_of(planner->terrain.live, place->block, level_for(remedy));
  bool drains = OPTIONS[option].form == FORM_DRAIN;
  bool may_part =
      divider && target_can_split(planner) && !wf_would_mix_splits(planner, divider, remedy, drains);
  switch (OPTIONS[option].form) {
  case FORM_LANES: return divider && common_lanes(audience) && holds_both_ends(planner, place, hazard);
  case FORM_TILE:
    return divider && audience->level &&
           (hazard->first.thread ^ hazard->second.thread) >> audience->level == 0;
  case FORM_BESIDE: return divider && needs_whole_warp(place->block);
  case FORM_SPLIT: return may_part && can_split(planner, divider, place, remedy);
  case FORM_DRAIN: return may_part && can_drain(planner, divider, place);
  default:
    if (remedy != WF_REMEDY_ROLE_BARRIER) return !divider;
    return holds_both_ends(planner, place, hazard) && wf_draft_role_barrier(planner, place, false);
  }
}

// A thread that exits before the barrier publishes nothing.
static bool can_be_missed(const wf_planner *planner, const wf_hazard *hazard, const wf_op *place) {
  const wf_uniformity *all = planner->terrain.all;
  WF_EACH (branch, wf_flow_of(all->flow, place->block)->controllers) {
    bool between = hazard->carrier ? wf_loop_contains(hazard->carrier, *branch) &&
                                         ((*branch)->index >= hazard->from->block->index ||
                                          place->order <= hazard->from->order)
                                   : (*branch)->index >= hazard->from->block->index;
    bool leaves = !wf_flow_of(&planner->terrain.flow, *branch)->region.count;
    if (between && leaves && all->levels[wf_terminator(*branch)->id] < WF_LEVEL_BLOCK) return true;
  }
  return false;
}

static bool is_mended(const wf_planner *planner, const wf_hazard *hazard) {
  for (uint32_t i = planner->plan->repairs.count; i-- > planner->round_start;)
    if (wf_barrier_mends(planner, planner->plan->repairs.at[i], hazard)) return true;
  return false;
}

// The hazards that a barrier here would be the first to mend.
static uint32_t count_mended(const wf_planner *planner, const wf_hazards *others, const wf_op *place) {
  uint32_t count = 0;
  WF_EACH (other, others->list)
    count += other->lack == WF_LACK_EDGE && wf_covers(planner, other, place) && !is_mended(planner, other);
  return count;
}

// What comes before a loop's exit runs once more than what comes after.
static bool is_in_loop_test(const wf_planner *planner, const wf_op *place) {
  const wf_loop *loop = place->block->loop;
  for (uint32_t i = place->block->index; loop && i <= loop->last->index; ++i)
    WF_EACH (next, planner->program->blocks.at[i]->successors)
      if (!wf_loop_contains(loop, *next)) return true;
  return false;
}

static uint64_t cost_of(const wf_planner *planner, const wf_hazard *hazard, const wf_op *place,
                        unsigned option) {
  uint64_t missed = can_be_missed(planner, hazard, place), drains = OPTIONS[option].form == FORM_DRAIN;
  uint64_t wider = OPTIONS[option].remedy != WF_REMEDY_WARP_BARRIER && wf_stays_in_warp(planner, hazard);
  return missed << 62 | drains << 61 | wider << 60 | (uint64_t)wf_loop_depth(place->block->loop) << 40 |
         (uint64_t)option << 32;
}

static choice choose(wf_planner *planner, const wf_hazard *hazard, const wf_ops *places,
                     const wf_hazards *others) {
  choice best = {.cost = UINT64_MAX};
  WF_EACH (place, *places)
    for (unsigned option = 0; option < WF_COUNT_OF(OPTIONS); ++option) {
      uint64_t cost = cost_of(planner, hazard, *place, option);
      if (cost > best.cost || !fits(planner, hazard, *place, option)) continue;
      uint32_t mended = places->count > 1 ? count_mended(planner, others, *place) : 0;
      cost |= (INT32_MAX - mended) << 1 | is_in_loop_test(planner, *place);
      if (cost < best.cost) best = (choice){*place, option, cost};
      break;
    }
  return best;
}

static wf_op *warp_mask(wf_planner *planner, const wf_op *place, form shape) {
  const wf_audience *audience = wf_audience_of(planner->terrain.live, place->block);
  if (shape != FORM_TILE)
    return wf_draft_constant(planner, shape == FORM_LANES ? common_lanes(audience) : UINT32_MAX);
  uint32_t size = 1U << audience->level;
  wf_op *first =
      wf_draft_immediate(planner, WF_OP_AND, wf_draft_special(planner, WF_LANE), WF_WARP_SIZE - size);
  return wf_draft_binary(planner, WF_OP_SHL, wf_draft_constant(planner, wf_low_mask(size)), first);
}

static wf_op *block_barrier(wf_planner *planner, wf_barrier variant, uint32_t flags) {
  wf_op *op = wf_draft_op(planner, WF_OP_BARRIER, variant, flags);
  op->args[WF_ADDRESS] = wf_draft_constant(planner, (uint64_t)wf_block_barrier_id(planner));
  if (variant != WF_BARRIER_SYNC) op->args[WF_VALUE] = wf_draft_constant(planner, variant == WF_BARRIER_ANY);
  return op;
}

static void add_arrival(wf_planner *planner, wf_repair *repair, const wf_hazard *hazard, const wf_op *place,
                        form shape) {
  // The aligned forms promise that every thread runs the same instruction.
  bool uniform = shape == FORM_PLAIN && !wf_divider_of(planner->terrain.all, place->block, WF_LEVEL_BLOCK);
  // Before sm_70 there is no other form.
  uint32_t flags = uniform || !target_can_split(planner) ? WF_ALIGNED : 0;
  bool relaxed = is_relaxed(hazard) && wf_has_relaxed_arrival(planner->program);
  wf_op *op = NULL;
  switch (repair->remedy) {
  case WF_REMEDY_CLUSTER_BARRIER:
    wf_add_cluster_barrier(planner, repair, place, flags | (relaxed ? WF_RELAXED : 0));
    return;
  case WF_REMEDY_ROLE_BARRIER: op = wf_draft_role_barrier(planner, place, true); break;
  case WF_REMEDY_BLOCK_BARRIER:
    op = block_barrier(planner, shape == FORM_DRAIN ? WF_BARRIER_ANY : WF_BARRIER_SYNC, flags);
    break;
  default:
    op = wf_draft_op(planner, WF_OP_WARP_BARRIER, 0, shape == FORM_BESIDE ? WF_ALIGNED : 0);
    op->args[WF_MASK] = warp_mask(planner, place, shape);
  }
  wf_add_to_repair(planner, repair, op, place);
}

static wf_repair *carry_out(wf_planner *planner, const wf_hazard *hazard, choice chosen) {
  wf_remedy remedy = OPTIONS[chosen.option].remedy;
  form shape = OPTIONS[chosen.option].form;
  const wf_block *divider = wf_divider_of(planner->terrain.live, chosen.place->block, level_for(remedy));
  wf_ops bypasses = {0};
  if (shape == FORM_SPLIT) wf_find_bypasses(planner->arena, planner, divider, chosen.place, &bypasses);
  const wf_op *drain = shape == FORM_DRAIN ? wf_find_drain(planner, divider) : NULL;
  wf_repair *repair = wf_begin_repair(planner, remedy, chosen.place);
  repair->splits = shape >= FORM_SPLIT;
  repair->drains = shape == FORM_DRAIN;
  wf_mark_tried(planner, chosen.place, remedy, shape);
  add_arrival(planner, repair, hazard, chosen.place, shape);
  WF_EACH (bypass, bypasses) add_arrival(planner, repair, hazard, *bypass, shape);
  if (drain && !is_drained(drain))
    wf_add_to_repair(planner, repair, block_barrier(planner, WF_BARRIER_DRAIN, 0), drain->block->ops.at[0]);
  return repair;
}

// Opposite arms have no order in the program. The write goes first if the read has no other source, and the
// end of an allocation goes last.
static bool order_arms(wf_hazard *hazard) {
  const wf_op *first = hazard->first.op, *second = hazard->second.op;
  if (!first || !second || second->code == WF_OP_TENSOR_FREE) return true;
  if (first->code != WF_OP_TENSOR_FREE) {
    bool initialises = first->code == WF_OP_MBARRIER_INIT || second->code == WF_OP_MBARRIER_INIT;
    if (!initialises && (hazard->traits & WF_TRAIT_SOURCED || hazard->first.writes == hazard->second.writes))
      return false;
    if (initialises ? first->code == WF_OP_MBARRIER_INIT : hazard->first.writes) return true;
  }
  hazard->until = first;
  hazard->from = second;
  return true;
}

// Any place in the later arm serves, since the other arm's threads arrive at its end.
static wf_ops places_in_arm(wf_arena *arena, const wf_planner *planner, const wf_hazard *hazard) {
  const wf_flow *flow = &planner->terrain.flow;
  wf_ops places = {0};
  for (const wf_block *block = hazard->until->block; !wf_dominates(flow, block, hazard->from->block);
       block = wf_flow_of(flow, block)->dominator) {
    const wf_op *place = wf_place_at(block == hazard->until->block ? hazard->until : wf_terminator(block));
    if (place) WF_PUSH(arena, places, planner->program->ops.at[place->id]);
  }
  return places;
}

static wf_repair *hand_over(wf_planner *planner, const wf_hazard *hazard) {
  if (!target_can_split(planner) || wf_block_barrier_id(planner) < 0) return NULL;
  wf_ops arrivals = wf_find_handover(planner, hazard);
  if (!arrivals.count || wf_was_tried(planner, arrivals.at[0], WF_REMEDY_BLOCK_BARRIER, FORM_HANDOVER))
    return NULL;
  wf_mark_tried(planner, arrivals.at[0], WF_REMEDY_BLOCK_BARRIER, FORM_HANDOVER);
  wf_repair *repair = wf_begin_repair(planner, WF_REMEDY_BLOCK_BARRIER, arrivals.at[0]);
  repair->splits = true;
  WF_EACH (place, arrivals) add_arrival(planner, repair, hazard, *place, FORM_HANDOVER);
  return repair;
}

static wf_repair *place_between_ends(wf_planner *planner, wf_hazard hazard, const wf_hazards *others) {
  bool opposite = wf_in_opposite_arms(planner, &hazard);
  if (opposite ? !order_arms(&hazard) : hazard.traits & WF_TRAIT_BACKWARDS) return NULL;
  wf_arena arena = {0};
  wf_ops places =
      opposite ? places_in_arm(&arena, planner, &hazard) : wf_places_for(&arena, planner, &hazard);
  choice chosen = choose(planner, &hazard, &places, others);
  wf_arena_free(&arena);
  if (chosen.place) return carry_out(planner, &hazard, chosen);
  if (hazard.scope == WF_SCOPE_CLUSTER) return wf_complete_cluster_barrier(planner, &hazard);
  return opposite ? hand_over(planner, &hazard) : NULL;
}

wf_repair *wf_place_barrier(wf_planner *planner, const wf_hazard *hazard, const wf_hazards *others) {
  wf_repair *repair = hazard->relay ? place_between_ends(planner, up_to_relay(*hazard), others) : NULL;
  return repair ? repair : place_between_ends(planner, *hazard, others);
}
