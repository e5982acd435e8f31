// Each operation leads back to a statement in every function on its way from the kernel. A statement so has a
// first and a last operation, and a gap beside it is a position in the program:
//
//   tile[t] = in[t];
//   out[t] = sum(tile);      a barrier planned before the load in `sum` may stand before this statement
#include "report/boundaries.h"

#include "import/source.h"
#include "import/working_copy.h"
#include "ir/llvm.h"
#include "support/math.h"

typedef struct indexer {
  wf_arena *arena;
  wf_extents extents;
  wf_map statements; // by instruction, with the instruction itself for none
  wf_map numbers;    // of extents, plus one, by calls and statement
} indexer;

static const wf_statement *statement_of(indexer *self, LLVMValueRef instruction) {
  const void *known = wf_map_find(&self->statements, instruction);
  if (!known) {
    wf_place place = wf_place_of_instruction(self->arena, instruction);
    known = wf_statement_at(wf_position_of(self->arena, &place));
    if (!known) known = instruction;
    wf_map_link(self->arena, &self->statements, instruction, known);
  }
  return known == instruction ? NULL : known;
}

static const wf_statement *body_of(const wf_statement *statement) {
  while (statement && statement->parent) statement = statement->parent;
  return statement;
}

// A lambda in a macro has no statements of its own, and its positions are those of an outer call.
static bool belongs_to_caller(indexer *self, const wf_origin *origin, uint32_t index) {
  const wf_statement *body = body_of(statement_of(self, origin->at[index]));
  for (uint32_t i = index + 1; i < origin->count; ++i)
    if (body_of(statement_of(self, origin->at[i])) == body) return true;
  return false;
}

static void add_op(indexer *self, const wf_op *op) {
  wf_origin origin = wf_origin_of(self->extents.facts->program->workshop, self->arena, op->tag);
  uint64_t calls = 0;
  for (uint32_t i = origin.count; i-- > 0; calls = wf_mix2(calls, (uintptr_t)origin.at[i])) {
    const wf_statement *statement = statement_of(self, origin.at[i]);
    if (!statement || belongs_to_caller(self, &origin, i)) continue;
    for (; statement->parent; statement = statement->parent) {
      uint64_t *number = wf_map_slot(self->arena, &self->numbers, wf_mix2(calls, (uintptr_t)statement) >> 1);
      if (!*number) {
        WF_PUSH(self->arena, self->extents.list,
                (wf_extent){statement, wf_function_of(origin.at[i]), origin.count - 1 - i, op, op});
        *number = self->extents.list.count;
      }
      self->extents.list.at[*number - 1].last = op;
      if (!i && statement == statement_of(self, origin.at[0]))
        *wf_map_slot(self->arena, &self->extents.innermost, op->id) = *number;
    }
  }
}

wf_extents wf_find_extents(wf_arena *arena, const wf_facts *facts) {
  indexer self = {arena, .extents = {facts}};
  WF_EACH (block, facts->program->blocks)
    WF_EACH (entry, (*block)->ops) {
      const wf_op *op = *entry;
      bool has_effect = wf_is_access(op->code) || wf_is_synchronisation(op->code);
      if (op->tag && !(op->flags & WF_INSERTED) && (op->flags & WF_PLACE || has_effect)) add_op(&self, op);
    }
  return self.extents;
}

static bool run_together(const wf_flow *flow, const wf_block *a, const wf_block *b) {
  if (a == b) return true;
  if (a->index > b->index) return run_together(flow, b, a);
  return a->loop == b->loop && wf_dominates(flow, a, b) && wf_post_dominates(flow, b, a);
}

static bool is_shared_with_divergent_call(const wf_extents *extents, const wf_extent *extent) {
  WF_EACH (other, extents->list) {
    bool is_other_call = other != extent && other->statement == extent->statement;
    bool is_divergent = extents->facts->control[other->first->block->index] & WF_ON_THREAD;
    bool own_is_divergent = extents->facts->control[extent->first->block->index] & WF_ON_THREAD;
    if (is_other_call && is_divergent && !own_is_divergent) return true;
  }
  return false;
}

static const char *obstacle_of(const wf_extents *extents, const wf_window *window,
                               const wf_statement_gap *gap) {
  const wf_statement *statement = gap->extent->statement;
  bool needs_begin = !gap->is_after || statement->is_bare_body,
       needs_end = gap->is_after || statement->is_bare_body;
  if (statement->is_in_system_header) return "its place is in a system header";
  if ((needs_begin && statement->begin.is_hidden) || (needs_end && statement->end.is_hidden))
    return "its place is inside a macro";
  if (statement->is_also_host_code) return "its place is in a function that the host compiles too";
  if (window->needs_whole_block && gap->extent->call_depth &&
      is_shared_with_divergent_call(extents, gap->extent))
    return "its place is in a function that is also called where only some threads are";
  return NULL;
}

static uint32_t distance(const wf_window *window, const wf_statement_gap *gap) {
  return WF_MAX(gap->position, window->planned) - WF_MIN(gap->position, window->planned);
}

// The outer call, then a gap before a statement, then the nearer, then the one that needs no braces.
static bool is_better(const wf_window *window, const wf_statement_gap *a, const wf_statement_gap *b) {
  if (!b->extent) return true;
  if (a->extent->call_depth != b->extent->call_depth) return a->extent->call_depth < b->extent->call_depth;
  if (a->is_after != b->is_after) return b->is_after;
  if (distance(window, a) != distance(window, b)) return distance(window, a) < distance(window, b);
  return !a->extent->statement->is_bare_body && b->extent->statement->is_bare_body;
}

// The braces of a body are no statement to stand beside.
static bool has_gaps(const wf_statement *statement) {
  return !statement->is_block || statement->parent->is_block;
}

wf_statement_gap wf_find_statement_gap(const wf_extents *extents, const wf_window *window) {
  wf_statement_gap best = {0};
  const char *obstacle = NULL;
  WF_EACH (extent, extents->list) {
    if (!has_gaps(extent->statement)) continue;
    for (unsigned is_after = 0; is_after <= !extent->statement->jumps_out; ++is_after) {
      wf_statement_gap gap = {extent, is_after,
                              .position = is_after ? extent->last->order + 1 : extent->first->order};
      if (gap.position < window->earliest || gap.position > window->latest) continue;
      if (!is_better(window, &gap, &best) ||
          !run_together(&extents->facts->flow, extent->first->block, window->block))
        continue;
      gap.obstacle = obstacle_of(extents, window, &gap);
      if (!gap.obstacle) best = gap;
      if (!obstacle) obstacle = gap.obstacle;
    }
  }
  if (!best.extent) best.obstacle = obstacle;
  return best;
}

wf_statement_gap wf_find_missing_else(const wf_extents *extents, const wf_op *edge) {
  uint64_t number = wf_map_get(&extents->innermost, edge->id);
  const wf_extent *extent = number ? &extents->list.at[number - 1] : NULL;
  if (edge->code != WF_OP_EDGE || !extent || !extent->statement->lacks_else) return (wf_statement_gap){0};
  wf_statement_gap gap = {extent, true, true, edge->order, NULL};
  gap.obstacle = obstacle_of(extents, &(wf_window){.needs_whole_block = true}, &gap);
  if (gap.obstacle) gap.extent = NULL;
  return gap;
}
