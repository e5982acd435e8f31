#include "sample/goals.h"

enum { MAX_ATTEMPTS = 2, MAX_FORCE_DEPTH = 6 };
enum { ACCESSES = 1, ACCESSES_ON_CHIP = 2, ORDERS = 4, BLOCK_BARRIER = 8, MEETS_OTHERS = 16 };

static unsigned effects_of(const wf_slice *slice, const wf_op *op) {
  unsigned effects = wf_is_synchronisation(op->code) || op->code == WF_OP_TENSOR_FREE ? ORDERS : 0;
  if (effects && op->code != WF_OP_COMMIT && op->code != WF_OP_WAIT) effects |= MEETS_OTHERS;
  if (op->code == WF_OP_BARRIER) effects |= BLOCK_BARRIER;
  if (!wf_has_part(slice, op, WF_PART_CHECKED)) return effects;
  wf_object_set touched = wf_objects_touched(slice->facts, op);
  return effects | ACCESSES |
         (wf_sets_meet(&touched, &slice->facts->in_space[WF_SPACE_GLOBAL]) &&
                  !wf_sets_meet(&touched, &slice->facts->in_space[WF_SPACE_SHARED])
              ? 0
              : ACCESSES_ON_CHIP);
}

// For each block, the effects of all that it dominates.
static uint8_t *dominated_effects(wf_arena *arena, const wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  uint8_t *effects = WF_NEW_ARRAY(arena, uint8_t, program->blocks.count);
  for (uint32_t i = program->blocks.count; i-- > 1;) {
    WF_EACH (op, program->blocks.at[i]->ops)
      if ((*op)->code >= WF_OP_LOAD) effects[i] |= effects_of(slice, *op);
    effects[slice->facts->flow.at[i].dominator->index] |= effects[i];
  }
  return effects;
}

static bool is_exit(const wf_block *from, const wf_block *to) { return !wf_loop_contains(from->loop, to); }

// A block-wide choice between two indices, as with a `reverse` flag.
static bool chooses_value(const wf_slice *slice, const wf_block *branch) {
  if (slice->has_counts || wf_depends(slice->facts, wf_terminator(branch)) != WF_ON_ARGUMENT) return false;
  WF_EACH (join, wf_flow_of(&slice->facts->flow, branch)->joins)
    WF_EACH (phi, (*join)->phis)
      if (wf_has_part(slice, *phi, WF_PART_RUNS) && (*phi)->bits > 1 &&
          (wf_depends(slice->facts, *phi) & WF_ON_THREAD ||
           wf_may_point_into(slice->facts, *phi, WF_SPACE_SHARED)))
        return true;
  return false;
}

// The same choice without a branch, between two indices or two arrays.
static wf_goal **find_choices(wf_arena *arena, const wf_slice *slice) {
  const wf_facts *facts = slice->facts;
  wf_goal **choices = WF_NEW_ARRAY(arena, wf_goal *, facts->count);
  WF_EACH (entry, facts->program->ops) {
    const wf_op *op = *entry;
    if (op->code != WF_OP_SELECT || slice->has_counts || wf_depends(facts, op->args[0]) != WF_ON_ARGUMENT)
      continue;
    if (!(wf_depends(facts, op) & WF_ON_THREAD) && !wf_may_point_into(facts, op, WF_SPACE_SHARED)) continue;
    choices[op->id] = WF_NEW_ARRAY(arena, wf_goal, 2);
    choices[op->id][0].wanted = choices[op->id][1].wanted = true;
  }
  return choices;
}

wf_coverage wf_set_goals(wf_arena *arena, const wf_slice *slice) {
  const wf_facts *facts = slice->facts;
  const wf_program *program = facts->program;
  wf_coverage coverage = {.blocks = WF_NEW_ARRAY(arena, wf_goal, program->blocks.count),
                          .skips = WF_NEW_ARRAY(arena, wf_goal, program->loops.count),
                          .repeats = WF_NEW_ARRAY(arena, wf_goal, program->loops.count),
                          .was_cut = WF_NEW_ARRAY(arena, bool, program->loops.count),
                          .accessed = WF_NEW_ARRAY(arena, bool, facts->count)};
  coverage.choices = find_choices(arena, slice);
  const uint8_t *effects = dominated_effects(arena, slice);
  WF_EACH (entry, program->blocks) {
    const wf_block *block = *entry;
    if (!(wf_depends(facts, wf_terminator(block)) & WF_ON_INPUT)) continue;
    unsigned anywhere = 0;
    WF_EACH (next, block->successors)
      if (!is_exit(block, *next)) anywhere |= effects[(*next)->index];
    if (wf_flow_of(&facts->flow, block)->left && !slice->loops[block->loop->id].paired)
      coverage.repeats[block->loop->id].wanted |=
          anywhere & ACCESSES && anywhere & (ACCESSES_ON_CHIP | ORDERS);
    WF_EACH (next, block->successors) {
      if (!is_exit(block, *next))
        coverage.blocks[(*next)->index].wanted =
            effects[(*next)->index] || anywhere & ORDERS || chooses_value(slice, block);
      else if (wf_is_header(block) && !slice->loops[block->loop->id].paired)
        coverage.skips[block->loop->id].wanted = anywhere & BLOCK_BARRIER;
    }
  }
  return coverage;
}

typedef struct granting {
  wf_arena *arena;
  const wf_launch *base;
  wf_launch launch;
  wf_ops set;
} granting;

static void grant(granting *self, const wf_program *program, wf_goal *goal) {
  const wf_op *input = goal->wish.op;
  if (!input || goal->reached || goal->attempts >= MAX_ATTEMPTS || (self->base && goal->base != self->base))
    return;
  WF_EACH (other, self->set)
    if (*other == input && wf_find_setting(&self->launch, input)->value != goal->wish.value) return;
  // A zero often ends the kernel early, which would keep other wishes from their branches.
  if (self->base && (!goal->wish.value && input->bits > 8) != (self->launch.seed & 1)) return;
  if (!self->base) {
    self->launch = *(self->base = goal->base);
    self->launch.wants_whole_loops = false;
    self->launch.seed = (self->launch.seed | 1) + 1 + (!goal->wish.value && input->bits > 8);
  }
  self->launch = wf_with_setting(self->arena, &self->launch, input, goal->wish.value);
  WF_PUSH(self->arena, self->set, program->ops.at[input->id]);
  ++goal->attempts;
  goal->wish.op = NULL;
}

wf_launch *wf_grant_wishes(wf_arena *arena, const wf_program *program, wf_coverage *coverage) {
  granting self = {.arena = arena};
  for (uint32_t i = 0; i < program->blocks.count; ++i) grant(&self, program, &coverage->blocks[i]);
  for (uint32_t i = 0; i < program->loops.count; ++i) grant(&self, program, &coverage->skips[i]);
  for (uint32_t i = 0; i < program->loops.count; ++i) grant(&self, program, &coverage->repeats[i]);
  for (uint32_t i = 0; i < 2 * program->ops.count; ++i)
    if (coverage->choices[i / 2]) grant(&self, program, &coverage->choices[i / 2][i % 2]);
  return self.base ? wf_copy(arena, &self.launch, sizeof self.launch) : NULL;
}

typedef struct forcing {
  wf_arena *arena;
  const wf_facts *facts;
  wf_launch launch;
  bool any_input; // or only data
} forcing;

static bool is_test(const wf_op *op) {
  return wf_is_comparison(op->code) || (op->code >= WF_OP_FEQ && op->code <= WF_OP_FLE);
}

// Data that the kernel has not compared with a thread's index.
static bool is_plain_data(const forcing *self, const wf_op *op, unsigned depth) {
  if (!op || !(wf_depends(self->facts, op) & WF_ON_THREAD)) return true;
  if (op->code == WF_OP_LOAD)
    return !wf_may_point_into(self->facts, op->args[WF_ADDRESS], WF_SPACE_SHARED) &&
           !wf_may_point_into(self->facts, op->args[WF_ADDRESS], WF_SPACE_PRIVATE);
  return wf_is_arithmetic(op->code) && depth < MAX_FORCE_DEPTH &&
         is_plain_data(self, op->args[0], depth + 1) && is_plain_data(self, op->args[1], depth + 1) &&
         is_plain_data(self, op->args[2], depth + 1);
}

// Whether other inputs could change a value. They change neither the lane that is elected nor the ranks.
static bool is_open_to_inputs(const forcing *self, const wf_op *op, unsigned depth) {
  if (!(wf_depends(self->facts, op) & (WF_ON_INPUT | WF_ON_KNOWN))) return false;
  if (op->code == WF_OP_SPECIAL) return !(self->launch.rank_axes >> op->variant % 3 & 1);
  if (op->code == WF_OP_BALLOT) return !wf_is_constant(op->args[WF_VALUE]);
  if (!wf_is_arithmetic(op->code) || op->code == WF_OP_OPAQUE || depth > MAX_FORCE_DEPTH) return true;
  bool is_pointer_test = wf_may_point_into(self->facts, op->args[0], WF_SPACE_GLOBAL);
  for (unsigned i = 0; i < 3; ++i)
    if (is_open_to_inputs(self, op->args[i], depth + 1)) return true;
  return is_pointer_test;
}

static bool force(forcing *self, const wf_op *op, bool value, unsigned depth) {
  // A loop that was cut short never comes to the iteration that a fixed argument picks.
  unsigned late = wf_depends(self->facts, op) & WF_ON_ITERATION ? WF_ON_KNOWN : 0;
  if (!op || depth > MAX_FORCE_DEPTH ||
      !(wf_depends(self->facts, op) & (self->any_input ? WF_ON_INPUT | late : WF_ON_DATA)))
    return false;
  const wf_op *a = op->args[0], *b = op->args[1];
  if (wf_is_arithmetic(op->code) && a->bits == 1 && wf_is_constant(b) &&
      (op->code == WF_OP_EQ || op->code == WF_OP_NE || op->code == WF_OP_XOR))
    return force(self, a, value ^ (op->code == WF_OP_EQ) ^ (b->number & 1), depth + 1);
  if (op->bits == 1 && (op->code == WF_OP_AND || op->code == WF_OP_OR)) {
    bool first = force(self, a, value, depth + 1);
    return force(self, b, value, depth + 1) || first;
  }
  bool forced = false;
  for (uint32_t i = 0; op->incoming && !wf_is_header(op->block) && i < op->block->predecessors.count; ++i)
    forced |= force(self, op->incoming[i], value, depth + 1);
  bool truncates = op->code == WF_OP_ZEXT && op->bits == 1;
  if (!(is_test(op) || truncates) || wf_find_setting(&self->launch, op) || !is_open_to_inputs(self, op, 0) ||
      !(self->any_input || is_plain_data(self, op, 0)))
    return forced;
  WF_PUSH(self->arena, self->launch.settings, (wf_setting){op, value});
  return true;
}

static bool force_edge(forcing *self, const wf_block *from, uint32_t successor) {
  const wf_op *index = wf_terminator(from)->args[WF_VALUE];
  if (index->bits == 1) return force(self, index, successor, 0);
  for (; index->code == WF_OP_SELECT; index = index->args[2])
    if (force(self, index->args[0], index->args[1]->number == successor, 0) &&
        index->args[1]->number == successor)
      return true;
  return !successor;
}

// Forces the arm if nothing reached it, or if it is the only one with an access and data guards it.
static bool force_if_useful(forcing *self, const wf_coverage *coverage, const uint8_t *effects,
                            const wf_block *from) {
  uint32_t with_effects = 0, chosen = 0, unreached = UINT32_MAX;
  for (uint32_t i = 0; i < from->successors.count; ++i) {
    const wf_block *to = from->successors.at[i];
    if (is_exit(from, to)) return false;
    const wf_goal *goal = &coverage->blocks[to->index];
    bool avoids_barrier =
        goal->wanted && !goal->reached && !effects[to->index] && coverage->blocks[from->index].reached;
    if (avoids_barrier && !(wf_depends(self->facts, wf_terminator(from)) & (WF_ON_THREAD | WF_ON_ITERATION)))
      unreached = i;
    if (!effects[to->index]) continue;
    ++with_effects;
    chosen = i;
    if (!coverage->blocks[to->index].reached && effects[to->index] & ACCESSES_ON_CHIP) unreached = i;
  }
  self->any_input = unreached != UINT32_MAX;
  if (self->any_input) return force_edge(self, from, unreached);
  unsigned inside = effects[from->successors.at[chosen]->index];
  return with_effects == 1 && inside & ACCESSES_ON_CHIP && !(inside & MEETS_OTHERS) &&
         wf_depends(self->facts, wf_terminator(from)) & WF_ON_THREAD && force_edge(self, from, chosen);
}

static bool force_way_to(forcing *self, const wf_block *target) {
  bool any = false;
  self->any_input = true;
  for (const wf_block *to = target; to->index; to = wf_flow_of(&self->facts->flow, to)->dominator) {
    const wf_block *from = to->predecessors.at[0];
    bool counts = wf_flow_of(&self->facts->flow, from)->left &&
                  wf_depends(self->facts, wf_terminator(from)) & WF_ON_ITERATION;
    for (uint32_t i = 0; from->successors.count > 1 && !counts && i < from->successors.count; ++i)
      if (from->successors.at[i] == to) any |= force_edge(self, from, i);
  }
  return any;
}

wf_launch *wf_force_paths(wf_arena *arena, const wf_slice *slice, const wf_coverage *coverage,
                          const wf_launch *base, const wf_block *target) {
  const wf_program *program = slice->facts->program;
  const uint8_t *effects = dominated_effects(arena, slice);
  uint32_t *forced = WF_NEW_ARRAY(arena, uint32_t, program->blocks.count);
  bool any = false;
  forcing self = {arena, slice->facts, *base, false};
  self.launch.settings.capacity = self.launch.settings.count;
  if (target) any = force_way_to(&self, target);
  WF_EACH (block, program->blocks) {
    if (target || (*block)->successors.count < 2 || !force_if_useful(&self, coverage, effects, *block))
      continue;
    any = true;
    if (self.any_input) continue;
    bool popular = forced[(*block)->index] != WF_FORCED_ALONE;
    WF_EACH (next, (*block)->successors)
      popular &= !effects[(*next)->index] || coverage->blocks[(*next)->index].is_popular;
    WF_EACH (member, wf_flow_of(&slice->facts->flow, *block)->region)
      forced[(*member)->index] = WF_FORCED_ALONE + (popular ? 1 + (*block)->index : 0);
  }
  self.launch.forced_blocks = forced;
  return any ? wf_copy(arena, &self.launch, sizeof self.launch) : NULL;
}

static unsigned guard_depth(const wf_facts *facts, const wf_block *block) {
  unsigned depth = 0;
  while ((block = facts->guards[block->index])) ++depth;
  return depth;
}

wf_launch *wf_force_detours(wf_arena *arena, const wf_slice *slice, const wf_launch *base, unsigned depth) {
  const wf_facts *facts = slice->facts;
  const uint8_t *effects = dominated_effects(arena, slice);
  forcing self = {arena, facts, *base, true};
  self.launch.settings.capacity = self.launch.settings.count;
  self.launch.forced_blocks = WF_NEW_ARRAY(arena, uint32_t, facts->program->blocks.count);
  bool any = false;
  WF_EACH (entry, facts->program->blocks) {
    const wf_block *block = *entry;
    if (block->successors.count != 2 || guard_depth(facts, block) != depth) continue;
    for (uint32_t i = 0; i < 2; ++i) {
      uint32_t arm = block->successors.at[i]->index, detour = block->successors.at[!i]->index;
      if (facts->guards[arm] == block && effects[arm] && !(effects[arm] & ORDERS) && !effects[detour])
        any |= force_edge(&self, block, !i);
    }
  }
  return any ? wf_copy(arena, &self.launch, sizeof self.launch) : NULL;
}
