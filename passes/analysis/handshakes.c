// A backward slice from each loop's exits, over operands, branches and the memory that the loop writes. A
// loop may be a wait if that slice holds a read that can see another thread's write:
//
//   for (j = 0; j < row;)
//     if (solved[j]) sum += x[j++];      the exit depends on j, and j on the volatile load
#include "analysis/handshakes.h"

#include "analysis/lock_free.h"

typedef struct search {
  wf_arena arena;
  const wf_facts *facts;
  const wf_loop *loop;
  uint32_t *seen; // by op id: the loop's id plus one
  wf_ops work, reads;
  wf_object_set followed;
  bool counts; // the exit depends on something that the loop carries
} search;

#define EACH_LOOP_OP(op, self)                                                                               \
  for (uint32_t index_ = (self)->loop->header->index; index_ <= (self)->loop->last->index; ++index_)         \
    WF_EACH (op, (self)->facts->program->blocks.at[index_]->ops)

static void visit(search *self, wf_op *op) {
  if (!op || !wf_loop_contains(self->loop, op->block) || self->seen[op->id] == self->loop->id + 1) return;
  self->seen[op->id] = self->loop->id + 1;
  WF_PUSH(&self->arena, self->work, op);
}

static void visit_control(search *self, const wf_block *block) {
  WF_EACH (branch, wf_flow_of(&self->facts->flow, block)->controllers) visit(self, wf_terminator(*branch));
}

static void follow_memory(search *self, const wf_op *read) {
  const wf_object_set *objects = wf_pointees(self->facts, wf_read_pointer(read));
  if (!wf_set_merge(&self->followed, objects)) return;
  EACH_LOOP_OP (op, self)
    if (wf_sets_meet(wf_pointees(self->facts, wf_written_pointer(*op)), objects)) visit(self, *op);
}

static void expand(search *self, wf_op *op) {
  visit_control(self, op->block);
  visit(self, op->guard);
  for (unsigned i = 0; i < WF_ROLES; ++i) visit(self, op->args[i]);
  for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count; ++i) {
    visit(self, op->incoming[i]);
    visit(self, wf_terminator(op->block->predecessors.at[i]));
  }
  self->counts |= op->incoming && op->block == self->loop->header;
  if (!wf_read_pointer(op)) return;
  WF_PUSH(&self->arena, self->reads, op);
  follow_memory(self, op);
}

static bool is_private(const wf_facts *facts, const wf_op *pointer) {
  const wf_object_set *objects = wf_pointees(facts, pointer);
  WF_EACH_OBJECT (object, objects, &facts->program->objects)
    if (object->space == WF_SPACE_SHARED || object->space == WF_SPACE_GLOBAL) return false;
  return !wf_set_is_empty(objects);
}

// A plain load is made again if the loop has a fence, and in vain if nothing else moves the loop on.
static bool can_poll(const search *self, const wf_op *read, bool has_fence) {
  if (is_private(self->facts, wf_read_pointer(read)) || wf_is_lock_free(self->facts->program, read))
    return false;
  if (read->code == WF_OP_ATOMIC || read->flags & (WF_VOLATILE | WF_STRONG)) return true;
  return has_fence || !self->counts;
}

static bool has_block_barrier(const wf_block *block) {
  WF_EACH (op, block->ops)
    if ((*op)->code == WF_OP_BARRIER && !(*op)->args[WF_COUNT] && !(*op)->guard) return true;
  return false;
}

// Whether every path round the loop passes a barrier of the whole block, though not the same one.
static bool meets_every_iteration(search *self) {
  const wf_block *header = self->loop->header;
  const uint32_t count = self->loop->last->index - header->index + 1;
  bool *is_open = WF_NEW_ARRAY(&self->arena, bool, count); // a path comes here with no barrier
  is_open[0] = true;
  for (uint32_t i = 0; i < count; ++i) {
    const wf_block *block = self->facts->program->blocks.at[header->index + i];
    if (!is_open[i] || has_block_barrier(block)) continue;
    WF_EACH (next, block->successors) {
      if (*next == header) return false;
      if (wf_loop_contains(self->loop, *next)) is_open[(*next)->index - header->index] = true;
    }
  }
  return true;
}

static bool is_memory_fence(const wf_op *op) {
  return op->code == WF_OP_FENCE && op->variant == WF_FENCE_MEMORY;
}

static void find_polls(search *self, wf_handshakes *found) {
  bool has_fence = false, tests_mbarrier = false;
  EACH_LOOP_OP (op, self) {
    has_fence |= is_memory_fence(*op);
    tests_mbarrier |= (*op)->code == WF_OP_MBARRIER_TEST;
    if ((*op)->code != WF_OP_BRANCH) continue;
    WF_EACH (next, (*op)->block->successors)
      if (!wf_loop_contains(self->loop, *next)) visit(self, *op);
  }
  while (self->work.count) expand(self, self->work.at[--self->work.count]);
  self->counts |= tests_mbarrier;
  WF_EACH (read, self->reads) {
    if (!can_poll(self, *read, has_fence)) continue;
    found->roles[(*read)->id] |= WF_AWAITS_FLAG;
    found->polls[self->loop->id] = found->has_flags = true;
  }
}

static unsigned fixed_role(const wf_op *op) {
  if (op->flags & WF_MAY_SYNCHRONISE) return WF_AWAITS | WF_SIGNALS;
  switch (op->code) {
  case WF_OP_REGISTERS: return op->flags & WF_BLOCKS ? WF_AWAITS_REGISTERS : WF_FREES_REGISTERS;
  case WF_OP_MBARRIER_TEST: return WF_AWAITS_ARRIVALS;
  case WF_OP_MBARRIER_INIT:
  case WF_OP_MBARRIER_INVALIDATE: return 0;
  case WF_OP_BARRIER:
    if (!op->args[WF_COUNT]) return 0;
    return op->variant == WF_BARRIER_ARRIVE ? WF_ARRIVES : WF_ARRIVES | WF_AWAITS_ARRIVALS;
  default: return op->args[WF_MBARRIER] ? WF_ARRIVES : 0;
  }
}

typedef struct flags {
  wf_object_set objects;
  bool may_be_global;
} flags;

static flags find_flags(const wf_facts *facts, const wf_handshakes *found) {
  flags polled = {0};
  WF_EACH (op, facts->program->ops) {
    polled.may_be_global |= (*op)->code == WF_OP_UNKNOWN;
    if (!(found->roles[(*op)->id] & WF_AWAITS_FLAG)) continue;
    const wf_object_set *objects = wf_pointees(facts, wf_read_pointer(*op));
    wf_set_merge(&polled.objects, objects);
    polled.may_be_global |=
        wf_set_is_empty(objects) || wf_sets_meet(objects, &facts->in_space[WF_SPACE_GLOBAL]);
  }
  return polled;
}

// Whoever reads a global flag may be another block or another kernel, and may reach it through another
// pointer.
static bool may_set_flag(const wf_facts *facts, const wf_op *op, const flags *polled, bool is_fenced) {
  if (op->code == WF_OP_UNKNOWN) return true;
  const wf_op *target = wf_written_pointer(op);
  if (!target || is_private(facts, target)) return false;
  const wf_object_set *objects = wf_pointees(facts, target);
  if (wf_set_is_empty(objects) || wf_sets_meet(objects, &polled->objects)) return true;
  if (!polled->may_be_global) return false;
  if (op->code == WF_OP_ATOMIC || op->flags & (WF_VOLATILE | WF_STRONG)) return true;
  return is_fenced && wf_may_point_into(facts, target, WF_SPACE_GLOBAL);
}

static void find_flag_stores(const wf_facts *facts, wf_handshakes *found) {
  const flags polled = find_flags(facts, found);
  // `__threadfence(); flag = 1;` with nothing but branches between the two.
  wf_arena arena = {0};
  bool *fenced = WF_NEW_ARRAY(&arena, bool, facts->program->blocks.count);
  WF_EACH (block, facts->program->blocks) {
    bool is_fenced = fenced[(*block)->index];
    WF_EACH (op, (*block)->ops) {
      if (may_set_flag(facts, *op, &polled, is_fenced)) found->roles[(*op)->id] |= WF_SETS_FLAG;
      is_fenced = is_memory_fence(*op) || (is_fenced && (*op)->code != WF_OP_LOAD);
    }
    WF_EACH (next, (*block)->successors) fenced[(*next)->index] |= is_fenced;
  }
  wf_arena_free(&arena);
}

// Threads that meet at a barrier in every iteration wait there, and for no flag of their own block.
static wf_handshakes find_handshakes(wf_arena *arena, const wf_facts *facts, bool between_blocks) {
  const wf_program *program = facts->program;
  wf_handshakes found = {.count = facts->count,
                         .roles = WF_NEW_ARRAY(arena, uint8_t, program->ops.count),
                         .polls = WF_NEW_ARRAY(arena, bool, program->loops.count)};
  uint32_t *seen = WF_NEW_ARRAY(arena, uint32_t, program->ops.count);
  WF_EACH (loop, program->loops) {
    search self = {.facts = facts, .loop = *loop, .seen = seen};
    if (between_blocks || !meets_every_iteration(&self)) find_polls(&self, &found);
    wf_arena_free(&self.arena);
  }
  WF_EACH (op, program->ops) found.roles[(*op)->id] |= fixed_role(*op);
  if (found.has_flags) find_flag_stores(facts, &found);
  return found;
}

wf_handshakes wf_find_handshakes(wf_arena *arena, const wf_facts *facts) {
  return find_handshakes(arena, facts, false);
}

wf_handshakes wf_find_cluster_handshakes(wf_arena *arena, const wf_facts *facts) {
  return find_handshakes(arena, facts, true);
}
