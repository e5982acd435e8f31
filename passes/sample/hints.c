#include "sample/hints.h"

#include "sample/strides.h"
#include "support/math.h"

enum { MAX_RING = 64 };

static void note_uses(wf_hints *hints, const wf_slice *slice, const wf_op *op) {
  const wf_facts *facts = slice->facts;
  unsigned a = wf_depends(facts, op->args[0]), b = wf_depends(facts, op->args[1]);
  bool mixes = op->code == WF_OP_AND || op->code == WF_OP_XOR,
       divides = op->code >= WF_OP_UDIV && op->code <= WF_OP_SREM;
  bool shifts = op->code >= WF_OP_SHL && op->code <= WF_OP_ASHR;
  bool by_argument = b & WF_ON_ARGUMENT && !(b & WF_ON_THREAD),
       of_argument = a & WF_ON_ARGUMENT && !(a & WF_ON_THREAD);
  if (op->bits == 1) return;
  hints->powers_of_two |= ((mixes || divides) && a & WF_ON_THREAD && by_argument) ||
                          (mixes && b & WF_ON_THREAD && of_argument) ||
                          ((shifts || divides) && of_argument && op->args[0]->code == WF_OP_PHI &&
                           wf_is_header(op->args[0]->block));
  if (!(mixes || divides) || !(a & WF_ON_ITERATION) || a & WF_ON_THREAD || !wf_is_constant(op->args[1]))
    return;
  bool wraps = (op->code == WF_OP_UREM || op->code == WF_OP_SREM || op->code == WF_OP_AND) &&
               op->args[1]->number <= MAX_RING && op->block->loop && slice->loops[op->block->loop->id].open;
  hints->ring = WF_MAX(hints->ring, wraps ? (unsigned)op->args[1]->number + (op->code == WF_OP_AND) : 2);
}

typedef struct row_uses {
  unsigned axes;         // a bit for each, unless rows go into addresses only by way of the thread's number
  bool has_column_store; // at an address that threadIdx.x alone decides, which further rows would repeat
} row_uses;

// Global memory often takes the results of one row, which a guard picks.
static bool may_be_repeated(const wf_facts *facts, const wf_op *store) {
  const wf_op *target = wf_written_pointer(store);
  if (wf_may_point_into(facts, target, WF_SPACE_SHARED)) return true;
  return store->code == WF_OP_STORE && wf_may_point_into(facts, target, WF_SPACE_GLOBAL) &&
         !(wf_control_of(facts, store) & WF_ON_THREAD);
}

static row_uses find_row_uses(const wf_facts *facts) {
  const wf_program *program = facts->program;
  enum { NUMBER = 1 << 3, ROWS = 1 << WF_THREAD_Y | 1 << WF_THREAD_Z };
  wf_arena arena = {0};
  uint8_t *uses = WF_NEW_ARRAY(&arena, uint8_t, program->ops.count);
  row_uses found = {0};
  bool numbers = false;
  WF_EACH (block, program->blocks) {
    WF_EACH (phi, (*block)->phis)
      for (uint32_t i = 0; i < (*block)->predecessors.count; ++i)
        uses[(*phi)->id] |= uses[(*phi)->incoming[i]->id];
    WF_EACH (entry, (*block)->ops) {
      const wf_op *op = *entry, *target = wf_written_pointer(op);
      for (unsigned i = 0; i < WF_ROLES; ++i) uses[op->id] |= op->args[i] ? uses[op->args[i]->id] : 0;
      if (op->code == WF_OP_SPECIAL && op->variant <= WF_THREAD_Z)
        uses[op->id] = (uint8_t)(1U << op->variant);
      if (op->is_thread_number) uses[op->id] = NUMBER;
      numbers |= op->is_thread_number || (op->code == WF_OP_ADD && uses[op->id] == (ROWS | 1 << WF_THREAD_X));
      if (wf_is_access(op->code) && op->args[WF_ADDRESS]) found.axes |= uses[op->args[WF_ADDRESS]->id];
      found.has_column_store |= target && uses[target->id] == 1 << WF_THREAD_X && may_be_repeated(facts, op);
    }
  }
  wf_arena_free(&arena);
  if (!numbers || found.axes & ROWS) found.axes = program->registers_read;
  return found;
}

static bool tells_lanes_apart(const wf_program *program) {
  WF_EACH (op, program->ops)
    if (wf_is_exchange((*op)->code) ||
        ((*op)->code >= WF_OP_MATRIX && (*op)->code <= WF_OP_TENSOR_RELINQUISH) ||
        (*op)->code == WF_OP_WARP_BARRIER)
      return true;
  return wf_reads_special(program, WF_THREAD_X) || wf_reads_special(program, WF_LANE);
}

wf_hints wf_find_hints(const wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  wf_hints hints = {0};
  const row_uses rows = find_row_uses(slice->facts);
  hints.may_fold = wf_reads_special(program, WF_THREAD_Y) && !rows.has_column_store;
  for (unsigned axis = 1; axis < 3; ++axis)
    hints.limits[axis] = rows.axes >> axis & 1 ? WF_MAX_BLOCK_THREADS : 1;
  hints.limits[0] =
      hints.limits[1] * hints.limits[2] > 1 && !tells_lanes_apart(program) ? 1 : WF_MAX_BLOCK_THREADS;
  wf_limit_by_strides(slice, hints.limits);
  WF_EACH (op, program->ops)
    if (wf_is_arithmetic((*op)->code) && wf_has_part(slice, *op, WF_PART_RUNS)) note_uses(&hints, slice, *op);
  return hints;
}
