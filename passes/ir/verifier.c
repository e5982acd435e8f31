#include "ir/verifier.h"

static bool is_terminator(const wf_op *op) { return op->code == WF_OP_BRANCH || op->code == WF_OP_RETURN; }

static bool has_block(const wf_blocks *blocks, const wf_block *block) {
  WF_EACH (member, *blocks)
    if (*member == block) return true;
  return false;
}

static const char *verify_edges(const wf_block *block) {
  if (block->index && !block->predecessors.count) return "a block cannot be reached";
  if (block->loop && !wf_loop_contains(block->loop, block)) return "a block lies outside its loop";
  WF_EACH (next, block->successors) {
    bool goes_back = (*next)->index <= block->index;
    if (goes_back && !(wf_is_header(*next) && wf_loop_contains((*next)->loop, block)))
      return "an edge leads back to something other than its loop's header";
  }
  if (block->predecessors.count && !has_block(&block->predecessors.at[0]->successors, block))
    return "an edge is known to one end only";
  WF_EACH (phi, block->phis)
    for (uint32_t i = 0; i < block->predecessors.count; ++i)
      if (!(*phi)->incoming[i]) return "a phi lacks a value";
  return NULL;
}

// A repair's operands are computed on the spot, and stand in no block.
static bool is_ready(const wf_op *operand, const wf_op *user) {
  if (!operand) return true;
  return operand->block ? operand->order < user->order : user->flags & WF_INSERTED;
}

static bool has_effect(const wf_op *op) { return wf_is_access(op->code) || wf_is_synchronisation(op->code); }

static const char *verify_op(const wf_op *op, const wf_op *next) {
  if (is_terminator(op) != !next) return "a block does not end in its only terminator";
  if (next && next->order < op->order) return "operations are out of order";
  if (op->flags & WF_INSERTED && next && !(next->flags & (WF_INSERTED | WF_PLACE)) && has_effect(next))
    return "a repair stands where the user's code has no place for it";
  if (wf_is_arithmetic(op->code) && !op->args[0]) return "arithmetic has no operand";
  for (unsigned i = 0; i < WF_ROLES; ++i)
    if (!is_ready(op->args[i], op)) return "a value is used before it is defined";
  return is_ready(op->guard, op) ? NULL : "a guard is used before it is defined";
}

const char *wf_verify_program(const wf_program *program) {
  const char *fault = NULL;
  for (uint32_t index = 0; index < program->blocks.count && !fault; ++index) {
    const wf_block *block = program->blocks.at[index];
    if (block->index != index || !block->ops.count) return "a block is empty or misnumbered";
    fault = verify_edges(block);
    for (uint32_t i = 0; i < block->ops.count && !fault; ++i)
      fault = block->ops.at[i]->block == block
                  ? verify_op(block->ops.at[i], i + 1 < block->ops.count ? block->ops.at[i + 1] : NULL)
                  : "an operation names another block";
  }
  return fault;
}
