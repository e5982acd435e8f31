// Barriers, and the instructions through which lanes exchange values.
#include "import/ptx/lowerings.h"

WF_LOWERING(wf_lower_nothing) { return true; }

WF_LOWERING(wf_lower_barrier) {
  // In a reduction it is the count that is optional, not the last operand.
  if (row->variant >= WF_BARRIER_COUNT && !roles[WF_VALUE]) {
    roles[WF_VALUE] = roles[WF_COUNT];
    roles[WF_COUNT] = NULL;
  }
  wf_build_operation(builder, instruction, row, roles);
  return true;
}

// In `sync_restrict::shared::cta.cluster` the scope is the cluster.
WF_LOWERING(wf_lower_fence) {
  bool in_block = wf_has_word(instruction, "cta") && !wf_has_word(instruction, "cluster");
  wf_build_operation(builder, instruction, row, roles)->number =
      in_block ? WF_FENCE_IN_BLOCK : WF_FENCE_BEYOND_BLOCK;
  return true;
}

WF_LOWERING(wf_lower_byte_count) {
  roles[WF_COUNT] = wf_build_constant(builder, 32, 0);
  if (wf_has_word(instruction, "complete"))
    roles[WF_VALUE] = wf_build_binary(builder, WF_OP_SUB, roles[WF_COUNT], roles[WF_VALUE]);
  wf_build_operation(builder, instruction, row, roles);
  return true;
}

static wf_op *exchange(wf_builder *builder, wf_opcode code, unsigned bits, wf_op *value, wf_op *mask) {
  wf_op *op = wf_build_effect(builder, code, bits);
  op->args[WF_VALUE] = value;
  op->args[WF_MASK] = mask;
  return op;
}

WF_LOWERING(wf_lower_shuffle) {
  for (uint32_t i = 0; i < 2 && i < instruction->result_count; ++i) {
    wf_op *op = exchange(builder, WF_OP_SHUFFLE, i ? 1 : 32, roles[WF_VALUE], roles[WF_MASK]);
    op->args[WF_SOURCE] = roles[WF_SOURCE];
    op->args[WF_COUNT] = roles[WF_COUNT];
    op->variant = row->variant;
    if (i) op->flags |= WF_VALIDITY;
    instruction->results[i] = op;
  }
  return true;
}

static wf_op *ballot(wf_builder *builder, wf_op *predicate, wf_op *mask) {
  return exchange(builder, WF_OP_BALLOT, 32, predicate ? predicate : wf_build_constant(builder, 1, 1), mask);
}

WF_LOWERING(wf_lower_vote) {
  wf_op *yes = ballot(builder, roles[WF_VALUE], roles[WF_MASK]), *result = yes;
  if (wf_has_word(instruction, "elect")) {
    result = wf_build_binary(builder, WF_OP_CTZ, yes, NULL);
    wf_set_result(instruction, 1,
                  wf_build_binary(builder, WF_OP_EQ, result, wf_build_special(builder, WF_LANE)));
  } else if (wf_has_word(instruction, "any")) {
    result = wf_build_immediate(builder, WF_OP_NE, yes, 0);
  } else if (wf_has_word(instruction, "all") || wf_has_word(instruction, "uni")) {
    result = wf_build_binary(builder, WF_OP_EQ, yes, ballot(builder, NULL, roles[WF_MASK]));
    if (wf_has_word(instruction, "uni"))
      result = wf_build_binary(builder, WF_OP_OR, result, wf_build_not(builder, yes));
  }
  wf_set_result(instruction, 0, result);
  return true;
}

WF_LOWERING(wf_lower_match) {
  wf_op *same = exchange(builder, WF_OP_MATCH, 32, roles[WF_VALUE], roles[WF_MASK]);
  if (wf_has_word(instruction, "all")) {
    wf_op *agree = wf_build_binary(builder, WF_OP_EQ, same, ballot(builder, NULL, roles[WF_MASK]));
    wf_set_result(instruction, 1, agree);
    same = wf_build_select(builder, agree, same, wf_build_constant(builder, 32, 0));
  }
  wf_set_result(instruction, 0, same);
  return true;
}

WF_LOWERING(wf_lower_reduce) {
  wf_op *op = exchange(builder, WF_OP_REDUCE, 32, roles[WF_VALUE], roles[WF_MASK]);
  wf_opcode code = wf_combining_opcode(instruction);
  op->variant = (uint16_t)(wf_is_arithmetic(code) ? code : WF_OP_OPAQUE);
  wf_set_result(instruction, 0, op);
  return true;
}
