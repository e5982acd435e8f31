// A backward slice from the compared accesses and the barriers, over operands and controlling branches. What
// is loaded is never followed through memory.
#include "prove/state.h"

typedef struct slicer {
  wf_arena *arena;
  const wf_facts *facts;
  wf_relevance result;
  bool *has_block;
  wf_ops work;
  wf_map exported; // pairs of a loop and a value
  bool has_stray_address, has_blind_access;
} slicer;

static void need(slicer *self, wf_op *op) {
  if (!op || self->result.needed[op->id]) return;
  self->result.needed[op->id] = true;
  WF_PUSH(self->arena, self->work, op);
}

static void need_block(slicer *self, const wf_block *block) {
  if (!block || self->has_block[block->index]) return;
  self->has_block[block->index] = true;
  WF_EACH (branch, wf_flow_of(&self->facts->flow, block)->controllers) need(self, wf_terminator(*branch));
}

static unsigned reading_by(const wf_op *user) {
  switch (user->code) {
  case WF_OP_ULT:
  case WF_OP_ULE:
  case WF_OP_UDIV:
  case WF_OP_UREM:
  case WF_OP_LSHR:
  case WF_OP_UMIN:
  case WF_OP_UMAX: return WF_AS_UNSIGNED;
  case WF_OP_ZEXT: return user->bits > user->variant ? WF_AS_UNSIGNED : 0;
  case WF_OP_SLT:
  case WF_OP_SLE:
  case WF_OP_SDIV:
  case WF_OP_SREM:
  case WF_OP_ASHR:
  case WF_OP_SEXT: return WF_AS_SIGNED;
  default: return 0;
  }
}

static void use(slicer *self, const wf_op *user, wf_op *value, const wf_block *where) {
  if (!value) return;
  need(self, value);
  self->result.readings[value->id] |= reading_by(user);
  if (!value->block || !where) return;
  for (const wf_loop *loop = value->block->loop; !wf_loop_contains(loop, where); loop = loop->parent)
    if (!(*wf_map_slot(self->arena, &self->exported, (uint64_t)loop->id << 32 | value->id))++)
      WF_PUSH(self->arena, self->result.live_outs[loop->id], value);
}

// What a store writes matters only where two stores meet.
static bool is_ignored(const slicer *self, const wf_op *op, unsigned role) {
  if (role != WF_VALUE || !wf_is_access(op->code)) return false;
  return op->code != WF_OP_STORE ||
         (!self->result.follows_values && wf_depends(self->facts, op->args[role]) & WF_ON_THREAD);
}

static void need_operands(slicer *self, const wf_op *op) {
  need_block(self, op->block);
  use(self, op, op->guard, op->block);
  for (unsigned role = 0; role < WF_ROLES; ++role)
    if (!is_ignored(self, op, role)) use(self, op, op->args[role], op->block);
  for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count; ++i) {
    use(self, op, op->incoming[i], op->block->predecessors.at[i]);
    need_block(self, op->block->predecessors.at[i]);
  }
}

static bool is_barrier(const wf_op *op) {
  return op->code == WF_OP_BARRIER || op->code == WF_OP_WARP_BARRIER;
}

static void track_addresses(slicer *self, const wf_op *op, const wf_object_set *objects) {
  const wf_facts *facts = self->facts;
  const wf_op *read = wf_read_pointer(op), *written = wf_written_pointer(op);
  self->has_blind_access |= (read && wf_set_is_empty(wf_pointees(facts, read))) ||
                            (written && wf_set_is_empty(wf_pointees(facts, written)));
  const wf_object_set lost = wf_addresses_lost(facts, op);
  if (!wf_sets_meet(&lost, objects)) return;
  self->has_stray_address = true;
  // What is added to a distance names an object, but the wrong one.
  self->has_blind_access |= op->code == WF_OP_SUB;
}

static void start_from(slicer *self, wf_op *op, const wf_object_set *objects) {
  const wf_op *target = wf_written_pointer(op);
  const wf_object_set *written =
      wf_pointees(self->facts, op->code == WF_OP_UNKNOWN ? op->args[WF_ADDRESS] : target);
  wf_set_merge(&self->result.written, written);
  self->result.writes_anywhere |= op->code == WF_OP_UNKNOWN || (target && wf_set_is_empty(written));
  self->result.reaches_barrier[op->block->index] |= is_barrier(op);

  wf_object_set touched = wf_objects_touched(self->facts, op);
  bool is_lost = op->flags & WF_SHARED_ONLY && wf_is_access(op->code) && wf_set_is_empty(&touched);
  bool is_compared = !(op->flags & WF_PART) && (is_lost || wf_sets_meet(&touched, objects));
  bool orders = is_barrier(op) || op->code == WF_OP_COMMIT || op->code == WF_OP_WAIT;
  bool informs = op->code == WF_OP_ASSUME && !(wf_depends(self->facts, op) & WF_ON_DATA);
  self->result.reaches_peers |= op->flags & WF_PAIR || (op->args[WF_MBARRIER] && op->args[WF_MASK]);
  if (is_compared || orders || informs || op->code == WF_OP_UNKNOWN || op->code == WF_OP_EXIT) need(self, op);
  for (const wf_loop *loop = op->block->loop; loop; loop = loop->parent) {
    self->result.synchronises[loop->id] |= orders;
    self->result.writes[loop->id] |= is_compared && target;
  }
}

wf_relevance wf_find_relevance(wf_arena *arena, const wf_facts *facts, const wf_object_set *objects,
                               bool follows_values) {
  const wf_program *program = facts->program;
  slicer self = {.arena = arena,
                 .facts = facts,
                 .result = {.follows_values = follows_values,
                            .needed = WF_NEW_ARRAY(arena, bool, program->ops.count),
                            .readings = WF_NEW_ARRAY(arena, uint8_t, program->ops.count),
                            .reaches_barrier = WF_NEW_ARRAY(arena, bool, program->blocks.count),
                            .live_outs = WF_NEW_ARRAY(arena, wf_ops, program->loops.count),
                            .synchronises = WF_NEW_ARRAY(arena, bool, program->loops.count),
                            .writes = WF_NEW_ARRAY(arena, bool, program->loops.count)},
                 .has_block = WF_NEW_ARRAY(arena, bool, program->blocks.count)};
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops)
      if ((*op)->code >= WF_OP_LOAD)
        start_from(&self, *op, objects);
      else if ((*op)->code == WF_OP_MAP_RANK)
        self.result.reaches_peers |= wf_sets_meet(wf_pointees(facts, *op), objects);
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops) track_addresses(&self, *op, objects);
  self.result.loses_track = self.has_stray_address && self.has_blind_access;
  while (self.work.count) need_operands(&self, self.work.at[--self.work.count]);
  wf_mark_reachable(program, self.result.reaches_barrier, false);
  return self.result;
}
