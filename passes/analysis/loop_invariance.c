#include "analysis/loop_invariance.h"

#include "support/math.h"

// Each value has a bit for each depth of loop whose iteration it depends on.
typedef struct analysis {
  const wf_slice *slice;
  uint32_t *varies; // by op id
  bool changed;
} analysis;

static uint32_t bit_of(const wf_loop *loop) { return 1U << WF_MIN(loop->depth, 31); }
static uint32_t of(const analysis *self, const wf_op *op) { return op ? self->varies[op->id] : 0; }

static void add(analysis *self, const wf_op *op, uint32_t bits) {
  self->changed |= (bits & ~self->varies[op->id]) != 0;
  self->varies[op->id] |= bits;
}

static uint32_t of_operands(const analysis *self, const wf_op *op, bool with_value) {
  uint32_t bits = of(self, op->guard);
  for (unsigned i = 0; i < WF_ROLES; ++i) bits |= with_value || i != WF_VALUE ? of(self, op->args[i]) : 0;
  return bits;
}

static void visit(analysis *self, const wf_block *block) {
  const wf_block *above = wf_flow_of(&self->slice->facts->flow, block)->dominator;
  WF_EACH (phi, block->phis) {
    add(self, *phi, wf_is_header(block) ? bit_of(block->loop) : of(self, wf_terminator(above)));
    for (uint32_t i = 0; i < block->predecessors.count; ++i) add(self, *phi, of(self, (*phi)->incoming[i]));
  }
  WF_EACH (op, block->ops) {
    wf_object_set touched = (*op)->bits && wf_is_access((*op)->code)
                                ? wf_objects_touched(self->slice->facts, *op)
                                : (wf_object_set){0};
    bool remembers = (*op)->code == WF_OP_ATOMIC || wf_sets_meet(&touched, &self->slice->tracked);
    add(self, *op, remembers ? UINT32_MAX : of_operands(self, *op, true));
  }
}

// A test against the launch's inputs is a bound, which other launches explore.
static uint32_t of_control(const analysis *self, const wf_block *block) {
  const wf_facts *facts = self->slice->facts;
  uint32_t bits = 0;
  WF_EACH (branch, wf_flow_of(&facts->flow, block)->controllers) {
    const wf_op *test = wf_terminator(*branch);
    uint32_t own = wf_flow_of(&facts->flow, *branch)->left ? bit_of((*branch)->loop) : 0;
    bool bounds = wf_depends(facts, test) & (WF_ON_ARGUMENT | WF_ON_KNOWN) &&
                  wf_is_comparison(test->args[WF_VALUE]->code) && test->args[WF_VALUE]->code >= WF_OP_ULT;
    bits |= bounds ? 0 : of(self, test) & ~own;
  }
  return bits;
}

void wf_find_steady_loops(wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  if (!program->loops.count || slice->has_async) return;
  wf_arena arena = {0};
  analysis self = {slice, WF_NEW_ARRAY(&arena, uint32_t, program->ops.count), true};
  while (self.changed) {
    self.changed = false;
    WF_EACH (block, program->blocks) visit(&self, *block);
  }
  WF_EACH (loop, program->loops)
    slice->loops[(*loop)->id].steady =
        slice->loops[(*loop)->id].synchronises || slice->loops[(*loop)->id].open;
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops) {
      if (!wf_has_part(slice, *op, WF_PART_CHECKED) && !wf_is_synchronisation((*op)->code)) continue;
      uint32_t bits = of_operands(&self, *op, false) | of_control(&self, *block);
      // An access after a loop may use what the loop computed.
      WF_EACH (loop, program->loops)
        if (bits & bit_of(*loop) && (*loop)->header->index <= (*block)->index &&
            (wf_loop_contains(*loop, *block) || wf_loop_depth((*block)->loop) < (*loop)->depth ||
             bits == UINT32_MAX))
          slice->loops[(*loop)->id].steady = false;
    }
  wf_arena_free(&arena);
}
