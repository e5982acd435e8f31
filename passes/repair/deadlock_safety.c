// Where a new barrier could hang, or pair with the wrong one.
#include "repair/planner.h"

#include "sample/exploration.h"
#include "support/math.h"

static bool is_spin(const wf_slice *slice, const wf_block *block) {
  return block->loop && slice->loops[block->loop->id].spins;
}

// Something that other threads wait for, or that waits for them.
static bool involves_others(const wf_slice *slice, const wf_op *op) {
  bool warp_wide = op->code == WF_OP_WAIT && op->variant >= WF_QUEUE_WGMMA;
  return wf_spans_warps(op) || warp_wide || op->code == WF_OP_WARP_BARRIER || wf_is_exchange(op->code) ||
         op->code == WF_OP_MATRIX || op->code == WF_OP_TILE || op->flags & WF_MAY_SYNCHRONISE ||
         is_spin(slice, op->block) || wf_handshake_of(&slice->handshakes, op) & WF_AWAITS;
}

static bool *find_kept(const wf_planner *planner, const wf_hazards *hazards) {
  const wf_program *program = planner->program;
  bool *kept = WF_NEW_ARRAY(planner->arena, bool, program->blocks.count);
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops) kept[(*block)->index] |= involves_others(planner->slice, *op);
  WF_EACH (hazard, hazards->list) {
    if (hazard->lack != WF_LACK_EDGE && hazard->lack < WF_LACK_START) continue;
    kept[hazard->from->block->index] = kept[hazard->until->block->index] = true;
    if (hazard->relay) kept[hazard->relay->block->index] = true;
  }
  wf_mark_reachable(program, kept, false);
  return kept;
}

static bool is_block_barrier(const wf_op *op) {
  bool drains = op->flags & WF_INSERTED && op->variant != WF_BARRIER_SYNC;
  return (op->code == WF_OP_BARRIER && !op->args[WF_COUNT] && !drains) || op->flags & WF_MAY_SYNCHRONISE;
}

static bool is_cluster_barrier(const wf_op *op) {
  return op->code == WF_OP_CLUSTER_ARRIVE || op->flags & WF_MAY_SYNCHRONISE;
}

typedef bool (*op_test)(const wf_op *op);

// Whether all paths through the branch's region pass equally many barriers.
static bool is_balanced(const wf_planner *planner, const wf_block *branch, const uint32_t *counts,
                        uint32_t *passed) {
  const wf_flow *flow = &planner->terrain.flow;
  const wf_flow_node *node = wf_flow_of(flow, branch);
  uint32_t total = 0, at_end = 0;
  WF_EACH (block, node->region) {
    if (counts[(*block)->index] && ((*block)->loop != branch->loop || node->left)) return false;
    total += counts[(*block)->index];
    passed[(*block)->index] = 0;
  }
  WF_EACH (next, branch->successors) passed[(*next)->index] = 1; // counts are kept plus one
  for (uint32_t i = 0; total && i < node->region.count; ++i) {
    const wf_block *block = node->region.at[i];
    uint32_t count = passed[block->index] + counts[block->index];
    WF_EACH (next, block->successors) {
      uint32_t *known = *next == node->post_dominator ? &at_end : &passed[(*next)->index];
      if (!wf_is_kept(flow, *next)) continue;
      if (*known && *known != count) return false;
      *known = count;
    }
  }
  return true;
}

static bool *find_skippers(const wf_planner *planner, op_test is_barrier, unsigned level) {
  const wf_program *program = planner->program;
  const wf_uniformity *live = planner->terrain.live;
  bool *skips = WF_NEW_ARRAY(planner->arena, bool, program->blocks.count);
  uint32_t *counts = WF_NEW_ARRAY(planner->arena, uint32_t, program->blocks.count);
  uint32_t *passed = WF_NEW_ARRAY(planner->arena, uint32_t, program->blocks.count);
  bool *examined = WF_NEW_ARRAY(planner->arena, bool, program->blocks.count);
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops)
      counts[(*block)->index] += is_barrier(*op) * ((*op)->code == WF_OP_UNKNOWN ? (*op)->id : 1);
  WF_EACH (block, program->blocks) {
    const wf_block *divider = counts[(*block)->index] ? wf_divider_of(live, *block, level) : NULL;
    if (!divider || examined[divider->index]) continue;
    examined[divider->index] = true;
    if (is_balanced(planner, divider, counts, passed)) continue;
    WF_EACH (next, divider->successors) skips[(*next)->index] = true;
  }
  wf_mark_reachable(program, skips, true);
  return skips;
}

typedef bool (*start_test)(const wf_planner *planner, const wf_op *op);

typedef struct spreading {
  const wf_planner *planner;
  start_test starts;
  op_test ends;
  bool forward;
} spreading;

// Carries the state through a block, and marks the places where it holds.
static bool spread_in_block(const spreading *rule, const wf_block *block, bool state, bool *marks) {
  for (uint32_t i = 0; i < block->ops.count; ++i) {
    const wf_op *op = block->ops.at[rule->forward ? i : block->ops.count - 1 - i];
    if (rule->forward) marks[op->id] = state;
    state = (state && !rule->ends(op)) || rule->starts(rule->planner, op);
    if (!rule->forward) marks[op->id] = state;
  }
  return state;
}

static bool *spread(spreading rule) {
  const wf_planner *planner = rule.planner;
  const wf_program *program = planner->program;
  bool *marks = WF_NEW_ARRAY(planner->arena, bool, program->ops.count);
  bool *entering = WF_NEW_ARRAY(planner->arena, bool, program->blocks.count);
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = 0; i < program->blocks.count; ++i) {
      const wf_block *block = program->blocks.at[rule.forward ? i : program->blocks.count - 1 - i];
      if (!spread_in_block(&rule, block, entering[block->index], marks)) continue;
      WF_EACH (next, *(rule.forward ? &block->successors : &block->predecessors)) {
        changed |= !entering[(*next)->index];
        entering[(*next)->index] = true;
      }
    }
  }
  return marks;
}

static unsigned handshake_of(const wf_planner *planner, const wf_op *op) {
  return wf_handshake_of(&planner->slice->handshakes, op);
}

// A loop that templates leave behind, and that never iterates, holds no handshake.
static bool is_unrehearsed(const wf_planner *planner, const wf_op *op) {
  const wf_survey *survey = planner->plan->survey;
  if (wf_is_rehearsed(survey, op)) return false;
  // A run that finds its signal at once never takes the rest of the loop.
  const wf_block *block = is_spin(planner->slice, op->block) ? op->block->loop->header : op->block;
  if (!survey->has_whole_run) return true;
  return wf_is_unsampled(survey, block) ||
         (op->block == block && !op->guard && survey->coverage.blocks[block->index].reached);
}

bool wf_is_unchecked_wait(const wf_planner *planner, const wf_op *op) {
  unsigned roles = handshake_of(planner, op);
  return roles & (WF_AWAITS_FLAG | WF_AWAITS_REGISTERS) ||
         (roles & WF_AWAITS_ARRIVALS && is_unrehearsed(planner, op));
}

static bool is_wait(const wf_planner *planner, const wf_op *op) {
  return handshake_of(planner, op) & WF_AWAITS;
}
static bool is_signal(const wf_planner *planner, const wf_op *op) {
  return handshake_of(planner, op) & (WF_SETS_FLAG | WF_ARRIVES);
}
static bool awaits_registers(const wf_planner *planner, const wf_op *op) {
  return handshake_of(planner, op) & WF_AWAITS_REGISTERS;
}
static bool frees_registers(const wf_planner *planner, const wf_op *op) {
  return handshake_of(planner, op) & WF_FREES_REGISTERS;
}

static bool is_unchecked_memory_wait(const wf_planner *planner, const wf_op *op) {
  return handshake_of(planner, op) != WF_AWAITS_REGISTERS && wf_is_unchecked_wait(planner, op);
}

static bool is_unchecked_signal(const wf_planner *planner, const wf_op *op) {
  unsigned roles = handshake_of(planner, op);
  return roles & WF_SETS_FLAG || (roles & WF_ARRIVES && is_unrehearsed(planner, op));
}

// Only a protocol of mbarriers and named barriers that a sample ran whole is left to the check of the
// repaired program. For all others, no place between a wait and a signal is safe unless the user's barrier is
// there too.
static bool *find_held_signals(const wf_planner *planner) {
  static const struct {
    start_test wait, signal;
  } UNCHECKED[] = {{is_unchecked_memory_wait, is_signal},
                   {is_wait, is_unchecked_signal},
                   {awaits_registers, frees_registers}};
  bool *held = WF_NEW_ARRAY(planner->arena, bool, planner->program->ops.count);
  for (unsigned i = 0; i < WF_COUNT_OF(UNCHECKED); ++i) {
    const bool *after = spread((spreading){planner, UNCHECKED[i].wait, is_block_barrier, true});
    const bool *before = spread((spreading){planner, UNCHECKED[i].signal, is_block_barrier, false});
    for (uint32_t id = 0; id < planner->program->ops.count; ++id) held[id] |= after[id] && before[id];
  }
  return held;
}

static bool arrives(const wf_planner *planner, const wf_op *op) {
  (void)planner;
  return op->code == WF_OP_CLUSTER_ARRIVE;
}

static bool waits(const wf_op *op) { return op->code == WF_OP_CLUSTER_WAIT; }
static bool never(const wf_op *op) {
  (void)op;
  return false;
}

static unsigned peer_handshake_of(const wf_planner *planner, const wf_op *op) {
  return wf_handshake_of(&planner->terrain.between_blocks, op);
}

// A named barrier stays within its block.
static bool awaits_peer(const wf_planner *planner, const wf_op *op) {
  return op->code != WF_OP_BARRIER && peer_handshake_of(planner, op) & (WF_AWAITS_FLAG | WF_AWAITS_ARRIVALS);
}
static bool signals_peer(const wf_planner *planner, const wf_op *op) {
  return op->code != WF_OP_BARRIER && peer_handshake_of(planner, op) & (WF_SETS_FLAG | WF_ARRIVES);
}
static bool awaits_peer_unchecked(const wf_planner *planner, const wf_op *op) {
  return awaits_peer(planner, op) &&
         (peer_handshake_of(planner, op) & WF_AWAITS_FLAG || is_unrehearsed(planner, op));
}
static bool signals_peer_unchecked(const wf_planner *planner, const wf_op *op) {
  return signals_peer(planner, op) &&
         (peer_handshake_of(planner, op) & WF_SETS_FLAG || is_unrehearsed(planner, op));
}

// The user's cluster barrier shows that all blocks are past the waits before its arrival, but not past one
// between its halves.
static bool *find_held_peers(const wf_planner *planner) {
  static const struct {
    start_test wait, signal;
  } UNCHECKED[] = {{awaits_peer_unchecked, signals_peer}, {awaits_peer, signals_peer_unchecked}};
  bool *held = WF_NEW_ARRAY(planner->arena, bool, planner->program->ops.count);
  if (!planner->slice->uses_cluster) return held;
  for (unsigned i = 0; i < WF_COUNT_OF(UNCHECKED); ++i) {
    bool waits_midway = false;
    WF_EACH (op, planner->program->ops)
      waits_midway |= planner->terrain.cluster_pending[(*op)->id] && UNCHECKED[i].wait(planner, *op);
    const bool *after = spread((spreading){planner, UNCHECKED[i].wait, waits_midway ? never : waits, true});
    const bool *before = spread((spreading){planner, UNCHECKED[i].signal, waits, false});
    for (uint32_t id = 0; id < planner->program->ops.count; ++id) held[id] |= after[id] && before[id];
  }
  return held;
}

// Other blocks may change global memory that this kernel updates atomically, or under a lock, at any time.
static wf_object_set find_unsettled(const wf_planner *planner) {
  wf_object_set unsettled = planner->plan->survey->unchecked;
  WF_EACH (op, planner->program->ops) {
    const wf_op *target = wf_written_pointer(*op);
    bool is_handed_over =
        planner->slice->handshakes.has_flags || wf_has_part(planner->slice, *op, WF_PART_SIGNALS);
    if (is_handed_over && wf_may_point_into(planner->facts, target, WF_SPACE_GLOBAL))
      wf_set_merge(&unsettled, wf_pointees(planner->facts, target));
    if ((*op)->code == WF_OP_LOAD && wf_has_part(planner->slice, *op, WF_PART_SIGNALS))
      wf_set_merge(&unsettled, wf_pointees(planner->facts, (*op)->args[WF_ADDRESS]));
  }
  return unsettled;
}

bool wf_survey_terrain(wf_planner *planner, const wf_hazards *hazards) {
  wf_terrain *terrain = &planner->terrain;
  const wf_program *program = planner->program;
  bool *kept = find_kept(planner, hazards);
  if (!terrain->live || memcmp(kept, terrain->flow.kept, program->blocks.count) != 0) {
    planner->distrust.always = find_unsettled(planner);
    if (!wf_analyse_flow(planner->arena, program, kept, &terrain->flow)) return false;
    terrain->live = wf_analyse_uniformity(planner->arena, planner->facts, &terrain->flow, &planner->distrust);
    if (!terrain->all)
      terrain->all =
          wf_analyse_uniformity(planner->arena, planner->facts, &planner->facts->flow, &planner->distrust);
  }
  terrain->skips_block_barrier = find_skippers(planner, is_block_barrier, WF_LEVEL_BLOCK);
  terrain->skips_cluster_barrier = find_skippers(planner, is_cluster_barrier, WF_LEVEL_CLUSTER);
  terrain->holds_up_signal = find_held_signals(planner);
  terrain->cluster_pending = spread((spreading){planner, arrives, waits, true});
  if (planner->slice->uses_cluster && !terrain->between_blocks.roles)
    terrain->between_blocks = wf_find_cluster_handshakes(planner->arena, planner->facts);
  terrain->holds_up_peer = find_held_peers(planner);
  return true;
}

bool wf_is_safe_to_wait(const wf_planner *planner, const wf_op *place, wf_remedy remedy) {
  const wf_terrain *terrain = &planner->terrain;
  // Nothing is known of who comes to a block that only leads to the exit.
  if (remedy >= WF_REMEDY_WARP_BARRIER && !wf_is_kept(&terrain->flow, place->block)) return false;
  if (is_spin(planner->slice, place->block) || terrain->holds_up_signal[place->id]) return false;
  if (remedy >= WF_REMEDY_BLOCK_BARRIER && terrain->skips_block_barrier[place->block->index]) return false;
  return remedy != WF_REMEDY_CLUSTER_BARRIER ||
         (!terrain->skips_cluster_barrier[place->block->index] && !terrain->cluster_pending[place->id] &&
          !terrain->holds_up_peer[place->id]);
}
