// Conditional constant propagation through one iteration, in which the swap is taken to have succeeded:
//
//   do { seen = old; old = atomicCAS(p, seen, seen * x); } while (old != seen);     the loop ends
//   do { old = atomicCAS(p, old, old); } while (!old);                              it may go round: a wait
#include "analysis/lock_free.h"

#include "analysis/induction.h"

enum { MAX_CASTS = 4, MAX_DEPTH = 6 };

typedef enum truth { NO, YES, EITHER } truth;

typedef struct iteration {
  const wf_op *swap;
  const wf_loop *loop;
  truth *ways; // by block, from the header on: of its branch
  bool *reached;
} iteration;

static const wf_op *without_casts(const wf_op *op) {
  for (unsigned i = 0; i < MAX_CASTS && op->code == WF_OP_ZEXT; ++i) op = op->args[0];
  return op;
}

// What a phi of a loop's header receives on the back edge; null for any other value.
static const wf_op *carried_into(const wf_op *op) {
  const wf_op *next = wf_induction_of(op).next;
  return next ? without_casts(next) : NULL;
}

static bool is_retried_swap(const wf_op *op) {
  if (op->code != WF_OP_ATOMIC || op->variant != WF_OP_EQ || !op->args[WF_MASK]) return false;
  return carried_into(without_casts(op->args[WF_MASK])) == op;
}

// A `while` loop compares the two at the start of the next iteration.
static bool are_result_and_guess(const iteration *self, const wf_op *a, const wf_op *b) {
  const wf_op *guess = without_casts(self->swap->args[WF_MASK]);
  return (a == self->swap && b == guess) || (carried_into(a) == self->swap && carried_into(b) == guess);
}

static truth success_of(const iteration *self, const wf_op *comparison) {
  const wf_op *a = without_casts(comparison->args[0]), *b = without_casts(comparison->args[1]);
  if (!are_result_and_guess(self, a, b) && !are_result_and_guess(self, b, a)) return EITHER;
  return comparison->code == WF_OP_NE ? NO : YES;
}

static bool takes_edge(const iteration *self, const wf_block *from, const wf_block *to) {
  const uint32_t index = from->index - self->loop->header->index;
  for (uint32_t i = 0; self->reached[index] && i < from->successors.count; ++i)
    if (from->successors.at[i] == to && (self->ways[index] == EITHER || self->ways[index] == i)) return true;
  return false;
}

static truth truth_of(const iteration *self, const wf_op *op, unsigned depth);

static truth truth_of_phi(const iteration *self, const wf_op *phi, unsigned depth) {
  if (wf_is_header(phi->block)) return EITHER;
  bool may_be[EITHER + 1] = {0};
  for (uint32_t i = 0; i < phi->block->predecessors.count; ++i)
    if (takes_edge(self, phi->block->predecessors.at[i], phi->block))
      may_be[truth_of(self, phi->incoming[i], depth)] = true;
  return may_be[EITHER] || may_be[NO] == may_be[YES] ? EITHER : (truth)may_be[YES];
}

static truth truth_of(const iteration *self, const wf_op *op, unsigned depth) {
  if (!op || op->bits != 1) return EITHER;
  if (wf_is_constant(op)) return op->number ? YES : NO;
  if (!depth-- || !wf_loop_contains(self->loop, op->block)) return EITHER;
  if (op->incoming) return truth_of_phi(self, op, depth);
  if (op->code == WF_OP_EQ || op->code == WF_OP_NE || op->code == WF_OP_FEQ) return success_of(self, op);
  const truth a = truth_of(self, op->args[0], depth), b = truth_of(self, op->args[1], depth);
  switch (op->code) {
  case WF_OP_XOR: return a == EITHER || b == EITHER ? EITHER : (truth)(a != b);
  case WF_OP_AND: return a == NO || b == NO ? NO : a == b ? a : EITHER;
  case WF_OP_OR: return a == YES || b == YES ? YES : a == b ? a : EITHER;
  case WF_OP_SELECT: {
    const truth other = truth_of(self, op->args[2], depth);
    return a == NO ? other : a == YES || b == other ? b : EITHER;
  }
  default: return EITHER;
  }
}

bool wf_is_lock_free(const wf_program *program, const wf_op *op) {
  if (!is_retried_swap(op)) return false;
  const wf_loop *loop = without_casts(op->args[WF_MASK])->block->loop;
  const uint32_t count = loop->last->index - loop->header->index + 1;
  wf_arena arena = {0};
  const iteration self = {op, loop, WF_NEW_ARRAY(&arena, truth, count), WF_NEW_ARRAY(&arena, bool, count)};
  bool goes_round = false;
  for (uint32_t i = 0; i < count; ++i) {
    const wf_block *block = program->blocks.at[loop->header->index + i];
    self.reached[i] = !i;
    WF_EACH (from, block->predecessors)
      if (i && (*from)->index < block->index) self.reached[i] |= takes_edge(&self, *from, block);
    self.ways[i] = truth_of(&self, wf_terminator(block)->args[WF_VALUE], MAX_DEPTH);
    goes_round |= takes_edge(&self, block, loop->header);
  }
  wf_arena_free(&arena);
  return !goes_round;
}
