#include "analysis/uniformity.h"

#include "analysis/audiences.h"
#include "analysis/thread_values.h"
#include "support/math.h"

typedef struct analysis {
  wf_uniformity *result;
  const wf_distrust *distrust;
  uint8_t *joined, *exits, *contents; // levels by block, loop and object
  bool *wanted;                       // by op id: some branch depends on it
  bool changed;
} analysis;

static void lower(analysis *self, uint8_t *level, unsigned to) {
  self->changed |= to < *level;
  *level = (uint8_t)WF_MIN(*level, to);
}

static unsigned operand_level(const analysis *self, const wf_op *operand, const wf_block *user) {
  if (!operand) return WF_LEVEL_CLUSTER;
  unsigned level = self->result->levels[operand->id];
  for (const wf_loop *loop = operand->block->loop; !wf_loop_contains(loop, user); loop = loop->parent)
    level = WF_MIN(level, self->exits[loop->id]);
  return level;
}

static unsigned contents_level(const analysis *self, const wf_op *pointer) {
  const wf_facts *facts = self->result->facts;
  unsigned level = WF_LEVEL_CLUSTER;
  WF_EACH_OBJECT (object, wf_pointees(facts, pointer), &facts->program->objects)
    level = WF_MIN(level, self->contents[object->id]);
  return level;
}

static bool has_whole_mask(const wf_op *op) {
  return wf_is_constant(op->args[WF_MASK]) && (uint32_t)op->args[WF_MASK]->number == UINT32_MAX;
}

static unsigned exchange_level(const analysis *self, const wf_op *op) {
  unsigned offered = operand_level(self, op->args[WF_VALUE], op->block);
  if (!has_whole_mask(op) || op->flags & WF_VALIDITY) return WF_LEVEL_THREAD;
  if (op->code == WF_OP_BALLOT) return WF_LEVEL_WARP;
  if (op->code != WF_OP_SHUFFLE)
    return op->code == WF_OP_REDUCE || offered >= WF_LEVEL_WARP ? WF_LEVEL_WARP : WF_LEVEL_THREAD;
  const wf_op *control = op->args[WF_COUNT];
  bool broadcasts = op->variant == WF_SHUFFLE_INDEX && wf_is_constant(control) &&
                    control->number == WF_WARP_SIZE - 1 &&
                    operand_level(self, op->args[WF_SOURCE], op->block) >= WF_LEVEL_WARP;
  return offered >= WF_LEVEL_WARP ? offered : broadcasts ? WF_LEVEL_WARP : WF_LEVEL_THREAD;
}

// Another block, or the host, may write between two threads' reads.
static bool may_change_unseen(const analysis *self, const wf_op *load) {
  bool is_shared = wf_may_point_into(self->result->facts, load->args[WF_ADDRESS], WF_SPACE_SHARED);
  return load->flags & WF_STRONG || (load->flags & WF_VOLATILE && !is_shared);
}

// One dynamic object holds many buffers, and a race in a role leaves alone what was read before the roles
// part.
static bool may_see_race(const analysis *self, const wf_op *read, const wf_op *pointer) {
  const wf_facts *facts = self->result->facts;
  const wf_block *first = self->distrust->first_race;
  if (!wf_sets_meet(wf_pointees(facts, pointer), &self->distrust->racy)) return false;
  return wf_may_point_into(facts, pointer, WF_SPACE_GLOBAL) || read->block->loop || read->block == first ||
         !wf_dominates(&facts->flow, read->block, first);
}

static unsigned level_of_read(const analysis *self, const wf_op *read, const wf_op *pointer) {
  return may_see_race(self, read, pointer) ? WF_LEVEL_THREAD : contents_level(self, pointer);
}

static unsigned result_level(const analysis *self, const wf_op *op, unsigned operands) {
  unsigned depends = wf_depends(self->result->facts, op);
  if (wf_is_exchange(op->code)) return exchange_level(self, op);
  switch (op->code) {
  case WF_OP_SPECIAL:
    if (op->variant >= WF_GRID_SIZE_X && op->variant <= WF_GRID_SIZE_Z) return WF_LEVEL_CLUSTER;
    return depends & WF_ON_THREAD                 ? WF_LEVEL_THREAD
           : depends & (WF_ON_BLOCK | WF_ON_RANK) ? WF_LEVEL_BLOCK
                                                  : WF_LEVEL_CLUSTER;
  case WF_OP_OBJECT: return op->object->space == WF_SPACE_SHARED ? WF_LEVEL_BLOCK : WF_LEVEL_CLUSTER;
  case WF_OP_LOAD:
    return may_change_unseen(self, op) ? WF_LEVEL_THREAD
                                       : WF_MIN(operands, level_of_read(self, op, op->args[WF_ADDRESS]));
  case WF_OP_BARRIER: return op->args[WF_COUNT] ? WF_LEVEL_WARP : WF_LEVEL_BLOCK;
  case WF_OP_ARBITRARY:
  case WF_OP_ATOMIC:
  case WF_OP_MBARRIER_ARRIVE:
  case WF_OP_MBARRIER_TEST: return WF_LEVEL_THREAD;
  default: return operands;
  }
}

// The index of a cluster, which is the block's divided by the cluster's size.
static bool is_cluster_index(const wf_facts *facts, const wf_op *op) {
  const wf_op *a = op->args[0], *b = op->args[1];
  if (op->code != WF_OP_UDIV || a->code != WF_OP_SPECIAL || a->variant < WF_BLOCK_X ||
      a->variant > WF_BLOCK_Z)
    return false;
  unsigned axis = a->variant - WF_BLOCK_X, declared = facts->program->annotations.cluster[axis];
  return b->code == WF_OP_SPECIAL ? b->variant == WF_CLUSTER_SIZE_X + axis
                                  : wf_is_constant(b) && declared && b->number % declared == 0;
}

static void visit_op(analysis *self, const wf_op *op) {
  wf_uniformity *result = self->result;
  const wf_facts *facts = result->facts;
  unsigned level = operand_level(self, op->guard, op->block);
  for (unsigned i = 0; i < WF_ROLES; ++i) level = WF_MIN(level, operand_level(self, op->args[i], op->block));
  WF_EACH_OBJECT (object, wf_pointees(facts, wf_written_pointer(op)), &facts->program->objects)
    if (object->space == WF_SPACE_PRIVATE)
      lower(self, &self->contents[object->id],
            WF_MIN(WF_MIN(level, result->audiences[op->block->index].level),
                   level_of_read(self, op, op->args[WF_SOURCE])));
  level = is_cluster_index(facts, op) ? WF_LEVEL_CLUSTER : result_level(self, op, level);
  if (self->wanted[op->id] && level < WF_LEVEL_BLOCK) level = WF_MAX(level, wf_evaluated_level(result, op));
  lower(self, &result->levels[op->id], level);
}

static void visit_block(analysis *self, const wf_block *block) {
  wf_uniformity *result = self->result;
  WF_EACH (phi, block->phis) {
    lower(self, &result->levels[(*phi)->id], self->joined[block->index]);
    for (uint32_t i = 0; i < block->predecessors.count; ++i)
      lower(self, &result->levels[(*phi)->id], operand_level(self, (*phi)->incoming[i], block));
  }
  unsigned before = result->levels[wf_terminator(block)->id];
  WF_EACH (op, block->ops)
    if (!((*op)->flags & WF_INSERTED)) visit_op(self, *op);
  unsigned level = result->levels[wf_terminator(block)->id];
  if (level == before) return;
  const wf_flow_node *node = wf_flow_of(result->flow, block);
  WF_EACH (member, node->region) lower(self, &result->audiences[(*member)->index].level, level);
  WF_EACH (join, node->joins) lower(self, &self->joined[(*join)->index], level);
  for (const wf_loop *loop = block->loop; node->left && loop != node->left->parent; loop = loop->parent)
    lower(self, &self->exits[loop->id], level);
}

// Evaluating a value for every thread is worth it only if a branch depends on it.
static bool *find_wanted(wf_arena *arena, const wf_facts *facts) {
  bool *wanted = WF_NEW_ARRAY(arena, bool, facts->count);
  wf_ops pending = {0};
  WF_EACH (block, facts->program->blocks) WF_PUSH(arena, pending, wf_terminator(*block));
  while (pending.count) {
    const wf_op *op = pending.at[--pending.count];
    if (!op || wanted[op->id]) continue;
    wanted[op->id] = true;
    for (unsigned i = 0; i < WF_ROLES; ++i) WF_PUSH(arena, pending, op->args[i]);
    for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count; ++i)
      WF_PUSH(arena, pending, op->incoming[i]);
  }
  return wanted;
}

const wf_block *wf_divider_of(const wf_uniformity *uniformity, const wf_block *block, unsigned level) {
  WF_EACH (branch, wf_flow_of(uniformity->flow, block)->controllers)
    if (uniformity->levels[wf_terminator(*branch)->id] < level) return *branch;
  return NULL;
}

static uint8_t *top_levels(wf_arena *arena, uint32_t count) {
  return memset(wf_alloc(arena, count), WF_LEVEL_CLUSTER, count);
}

wf_uniformity *wf_analyse_uniformity(wf_arena *arena, const wf_facts *facts, const wf_flow *flow,
                                     const wf_distrust *distrust) {
  const wf_program *program = facts->program;
  wf_uniformity *result = WF_NEW(arena, wf_uniformity);
  bool known = program->annotations.block[0];
  *result = (wf_uniformity){.arena = arena,
                            .facts = facts,
                            .flow = flow,
                            .block = {wf_max_threads(program), 1, 1},
                            .shape_is_known = known,
                            .levels = top_levels(arena, facts->count),
                            .audiences = WF_NEW_ARRAY(arena, wf_audience, program->blocks.count),
                            .values = wf_new_thread_values(arena, facts)};
  if (known) memcpy(result->block, program->annotations.block, sizeof result->block);

  analysis self = {result,
                   distrust,
                   top_levels(arena, program->blocks.count),
                   top_levels(arena, program->loops.count),
                   top_levels(arena, program->objects.count),
                   find_wanted(arena, facts),
                   true};
  WF_EACH (object, program->objects)
    if (wf_set_has(&distrust->always, *object) || (*object)->accepted)
      self.contents[(*object)->id] = WF_LEVEL_THREAD;
  WF_EACH (block, program->blocks) result->audiences[(*block)->index].level = WF_LEVEL_CLUSTER;
  while (self.changed) {
    self.changed = false;
    WF_EACH (block, program->blocks)
      if (wf_is_kept(flow, *block)) visit_block(&self, *block);
  }
  wf_find_audiences(result);
  return result;
}
