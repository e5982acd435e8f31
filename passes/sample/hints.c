#include "sample/hints.h"

#include "sample/strides.h"
#include "support/math.h"

enum { MAX_RING = 64 };

static bool is_truth(const wf_op *op) { return op->code == WF_OP_ZEXT && op->args[0]->bits == 1; }

// As in `(a > b) == ascending`, which never holds for a size.
static void note_flag(wf_hints *hints, const wf_op *op) {
  for (unsigned i = 0; i < 2 && (op->code == WF_OP_EQ || op->code == WF_OP_NE || op->code == WF_OP_XOR); ++i)
    if (is_truth(op->args[i]) && op->args[!i]->code == WF_OP_ARGUMENT) hints->flag = op->args[!i];
}

static void note_uses(wf_hints *hints, const wf_slice *slice, const wf_op *op) {
  const wf_facts *facts = slice->facts;
  unsigned a = wf_depends(facts, op->args[0]), b = wf_depends(facts, op->args[1]);
  bool mixes = op->code == WF_OP_AND || op->code == WF_OP_XOR,
       divides = op->code >= WF_OP_UDIV && op->code <= WF_OP_SREM;
  bool shifts = op->code >= WF_OP_SHL && op->code <= WF_OP_ASHR;
  bool by_argument = b & WF_ON_ARGUMENT && !(b & WF_ON_THREAD),
       of_argument = a & WF_ON_ARGUMENT && !(a & WF_ON_THREAD);
  note_flag(hints, op);
  if (op->bits == 1) return;
  hints->powers_of_two |= ((mixes || divides) && a & WF_ON_THREAD && by_argument) ||
                          (mixes && b & WF_ON_THREAD && of_argument) ||
                          ((shifts || divides) && of_argument && op->args[0]->code == WF_OP_PHI &&
                           wf_is_header(op->args[0]->block));
  hints->shifts |= shifts && by_argument;
  hints->counts_tiles |= (shifts || divides) && op->code != WF_OP_SHL && a & (WF_ON_ARGUMENT | WF_ON_DATA) &&
                         !(a & WF_ON_THREAD) && wf_is_constant(op->args[1]);
  if (!(mixes || divides) || !(a & WF_ON_ITERATION) || a & WF_ON_THREAD || !wf_is_constant(op->args[1]))
    return;
  bool wraps = (op->code == WF_OP_UREM || op->code == WF_OP_SREM || op->code == WF_OP_AND) &&
               op->args[1]->number <= MAX_RING && op->block->loop && slice->loops[op->block->loop->id].open;
  hints->ring = WF_MAX(hints->ring, wraps ? (unsigned)op->args[1]->number + (op->code == WF_OP_AND) : 2);
}

wf_hints wf_find_hints(const wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  wf_hints hints = {0};
  wf_limit_block(slice, hints.limits);
  WF_EACH (op, program->ops)
    if (wf_is_arithmetic((*op)->code) && wf_has_part(slice, *op, WF_PART_RUNS)) note_uses(&hints, slice, *op);
  return hints;
}
