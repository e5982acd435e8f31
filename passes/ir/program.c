#include "ir/program.h"

#include "bridge/diagnostics.h"

#include <inttypes.h>

wf_op *wf_new_op(wf_program *program, wf_opcode code, unsigned bits) {
  wf_op *op = WF_NEW(program->arena, wf_op);
  op->code = code;
  op->bits = (uint8_t)(bits < 64 ? bits : 64);
  op->id = program->ops.count;
  WF_PUSH(program->arena, program->ops, op);
  return op;
}

uint32_t wf_index_in_block(const wf_op *op) {
  const wf_ops *ops = &op->block->ops;
  uint32_t low = 0, high = ops->count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (ops->at[middle]->order < op->order)
      low = middle + 1;
    else
      high = middle;
  }
  while (ops->at[low] != op) ++low;
  return low;
}

void wf_insert_op(wf_program *program, wf_op *op, const wf_op *before) {
  wf_ops *ops = &before->block->ops;
  uint32_t index = wf_index_in_block(before);
  op->block = before->block;
  op->order = before->order;
  WF_PUSH(program->arena, *ops, op);
  for (uint32_t i = ops->count - 1; i > index; --i) ops->at[i] = ops->at[i - 1];
  ops->at[index] = op;
}

void wf_remove_op(const wf_op *op) {
  wf_ops *ops = &op->block->ops;
  for (uint32_t i = wf_index_in_block(op); i + 1 < ops->count; ++i) ops->at[i] = ops->at[i + 1];
  --ops->count;
}

uint32_t wf_predecessor_index(const wf_block *block, const wf_block *predecessor) {
  uint32_t index = 0;
  while (block->predecessors.at[index] != predecessor) ++index;
  return index;
}

static void dump_op(wf_arena *arena, const wf_op *op) {
#define NAME(name) #name,
  static const char *const NAMES[] = {WF_ARITHMETIC(NAME) WF_OTHER_OPERATIONS(NAME)};
#undef NAME
  const char *line = wf_format(arena, "  %%%u = %s i%u", op->id, NAMES[op->code], op->bits);
  for (unsigned i = 0; i < WF_ROLES; ++i)
    if (op->args[i]) line = wf_format(arena, "%s %%%u", line, op->args[i]->id);
  for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count; ++i)
    line =
        wf_format(arena, "%s [%%%u, b%u]", line, op->incoming[i]->id, op->block->predecessors.at[i]->index);
  if (op->guard) line = wf_format(arena, "%s if %%%u", line, op->guard->id);
  if (op->number || op->code == WF_OP_CONSTANT) line = wf_format(arena, "%s #%" PRIu64, line, op->number);
  if (op->variant && !wf_is_arithmetic(op->code)) line = wf_format(arena, "%s variant %u", line, op->variant);
  if (op->flags) line = wf_format(arena, "%s flags %#x", line, op->flags);
  wf_print(wf_format(arena, "%s %s\n", line, op->object ? op->object->name : op->text ? op->text : ""));
}

void wf_dump_program(const wf_program *program) {
  WF_EACH (block, program->blocks) {
    wf_arena arena = {0};
    wf_print(wf_format(&arena, "b%u: depth %u, to", (*block)->index, wf_loop_depth((*block)->loop)));
    WF_EACH (next, (*block)->successors) wf_print(wf_format(&arena, " b%u", (*next)->index));
    wf_print("\n");
    WF_EACH (op, (*block)->phis) dump_op(&arena, *op);
    WF_EACH (op, (*block)->ops) dump_op(&arena, *op);
    wf_arena_free(&arena);
  }
}

static bool are_same_within(const wf_op *a, const wf_op *b, unsigned depth) {
  if (a == b || !a || !b) return a == b;
  if (a->code != b->code || a->bits != b->bits || a->variant != b->variant || !depth) return false;
  if (wf_is_constant(a)) return a->number == b->number;
  bool same = a->code == WF_OP_SPECIAL || (wf_is_arithmetic(a->code) && a->code != WF_OP_OPAQUE);
  for (unsigned i = 0; same && i < 3; ++i) same = are_same_within(a->args[i], b->args[i], depth - 1);
  return same;
}

bool wf_are_same_value(const wf_op *a, const wf_op *b) {
  enum { MAX_DEPTH = 8 };
  return are_same_within(a, b, MAX_DEPTH);
}
