#include "sample/strides.h"

#include "machine/launch.h"
#include "support/math.h"

// Slopes are by thread index, then by block index, then by iteration, then by the buffer that a loop picks.
enum {
  BLOCK_AXES = 3,
  LOOP_AXIS = 6,
  BUFFER_AXIS = 7,
  AXES = 8,
  MAX_DEPTH = 8,
  MIN_TILE = 4,
  MIN_STEP = 4,
  UNIT = 1 << 10, // slopes are multiples of its inverse
  MAX_FACTOR_BITS = 16
};

static const int64_t MAX_SLOPE = 1LL << 40;

// How much a value grows along each axis; zero where it is not linear.
typedef struct slopes {
  int64_t of[AXES];
  int64_t grain;        // after a division it grows only once in so many threads; else zero
  bool divides_counter; // such a division also took in a loop's counter
} slopes;

static bool is_special(const wf_op *op, unsigned special) {
  return op && op->code == WF_OP_SPECIAL && op->variant == special;
}

static bool is_one(const wf_op *op) { return wf_is_constant(op) && op->number == 1; }

// As `k & 1`, `k % 3` and `1 - current` do.
static bool picks_buffer(const slopes *known, const wf_op *op) {
  const wf_op *a = op->args[0], *b = op->args[1];
  switch (op->code) {
  case WF_OP_AND:
  case WF_OP_UREM:
  case WF_OP_SREM: return wf_is_constant(b) && known[a->id].of[LOOP_AXIS] == UNIT && !known[a->id].of[0];
  case WF_OP_XOR: return is_one(b) && known[a->id].of[BUFFER_AXIS] == UNIT;
  case WF_OP_SUB: return is_one(a) && known[b->id].of[BUFFER_AXIS] == UNIT;
  default: return false;
  }
}

// The small constant that an operation multiplies or divides by, or zero.
static int64_t factor_of(const wf_op *op, const wf_op *operand) {
  if (!wf_is_constant(operand)) return 0;
  if (op->code >= WF_OP_SHL && op->code <= WF_OP_ASHR)
    return operand->number < MAX_FACTOR_BITS ? 1LL << operand->number : 0;
  return operand->number >> MAX_FACTOR_BITS ? 0 : (int64_t)operand->number;
}

static slopes divided(slopes value, int64_t divisor) {
  if (!divisor) return (slopes){0};
  if (value.of[0] && divisor * UNIT > value.of[0]) {
    value.grain = WF_MAX(value.grain, divisor * UNIT / value.of[0]);
    value.divides_counter |= value.of[LOOP_AXIS] != 0;
  }
  for (unsigned i = 0; i < AXES; ++i) value.of[i] = value.of[i] % divisor ? 0 : value.of[i] / divisor;
  return value;
}

// Of two loops, the one with the longer step counts.
static slopes combined(slopes value, int64_t factor, slopes addend) {
  for (unsigned i = 0; i < AXES; ++i) {
    int64_t own = value.of[i] * factor;
    value.of[i] = i == LOOP_AXIS ? WF_MAX(own, addend.of[i]) : own + addend.of[i];
    if (value.of[i] > MAX_SLOPE) value.of[i] = 0;
  }
  value.grain = WF_MAX(factor ? value.grain : 0, addend.grain);
  value.divides_counter = (factor && value.divides_counter) || addend.divides_counter;
  return value;
}

static slopes slopes_of(const slopes *known, const wf_op *op) {
  slopes result = {0};
  for (unsigned axis = 0; axis < 3; ++axis) {
    result.of[axis] = is_special(op, WF_THREAD_X + axis) ? UNIT : 0;
    result.of[BLOCK_AXES + axis] = is_special(op, WF_BLOCK_X + axis) ? UNIT : 0;
  }
  if (op->is_thread_number) return (slopes){.of[0] = UNIT};
  if (picks_buffer(known, op)) return (slopes){.of[BUFFER_AXIS] = UNIT};
  bool swapped = op->code == WF_OP_MUL && wf_is_constant(op->args[0]);
  const wf_op *a = op->args[swapped], *b = op->args[!swapped];
  switch (op->code) {
  case WF_OP_ZEXT:
  case WF_OP_SEXT: return known[a->id];
  case WF_OP_ADD: return combined(known[a->id], 1, known[b->id]);
  case WF_OP_MUL:
  case WF_OP_SHL: return combined(known[a->id], factor_of(op, b), result);
  case WF_OP_UDIV:
  case WF_OP_SDIV:
  case WF_OP_LSHR:
  case WF_OP_ASHR: return divided(known[a->id], factor_of(op, b));
  default: return result;
  }
}

static slopes counter_slopes(const slopes *known, const wf_op *phi) {
  if (!wf_is_header(phi->block) || phi->block->predecessors.count != 2) return (slopes){0};
  const wf_op *next = phi->incoming[1];
  bool alternates = (next->code == WF_OP_XOR || next->code == WF_OP_SUB) && phi->bits <= 32 &&
                    (next->args[0] == phi ? next->code == WF_OP_XOR && is_one(next->args[1])
                                          : next->args[1] == phi && is_one(next->args[0]));
  if (alternates) return (slopes){.of[BUFFER_AXIS] = UNIT};
  if (next->code != WF_OP_ADD || next->args[0] != phi || !wf_is_constant(next->args[1])) return (slopes){0};
  slopes result = known[phi->incoming[0]->id];
  result.of[LOOP_AXIS] = next->args[1]->number >> MAX_FACTOR_BITS ? 0 : UNIT * (int64_t)next->args[1]->number;
  return result;
}

// Under such a branch a stride bounds the threads that take it, and not the block.
static bool selects_threads(const wf_facts *facts, const wf_block *block) {
  WF_EACH (branch, wf_flow_of(&facts->flow, block)->controllers) {
    unsigned depends = wf_depends(facts, wf_terminator(*branch));
    if (depends & WF_ON_THREAD && !(depends & WF_ON_INPUT) && !wf_flow_of(&facts->flow, *branch)->left)
      return true;
  }
  return false;
}

static void limit(unsigned *limits, unsigned axis, const slopes *slope, unsigned other, int64_t least) {
  int64_t ratio = slope->of[axis] ? slope->of[other] / slope->of[axis] : 0;
  if (!axis && slope->grain && ratio % slope->grain) return;
  // A kernel that numbers its warps is meant for several, even if a warp's share takes only one iteration.
  if (!axis && other == LOOP_AXIS && ratio == slope->grain && !slope->divides_counter) return;
  if (ratio >= least && ratio < limits[axis]) limits[axis] = (unsigned)ratio;
}

// The slopes of the counter that a value is a function of, as `i` in `tile[i / 8][i % 8]`; null if there is
// none.
static const slopes *counter_behind(const slopes *known, const wf_op *op, const wf_loop *loop,
                                    unsigned depth) {
  if (!op || !loop || !wf_loop_contains(loop, op->block) || depth > MAX_DEPTH) return NULL;
  if (op->code == WF_OP_PHI) return op->block == loop->header ? &known[op->id] : NULL;
  if (!wf_is_arithmetic(op->code)) return NULL;
  const slopes *first = counter_behind(known, op->args[0], loop, depth + 1);
  return first ? first : counter_behind(known, op->args[1], loop, depth + 1);
}

static void limit_by_access(unsigned *limits, const wf_program *program, const slopes *known,
                            const wf_op *access) {
  const slopes *slope = &known[access->args[WF_ADDRESS]->id];
  bool flat = limits[1] == 1 && limits[2] == 1;
  const slopes *stepping =
      slope->of[LOOP_AXIS] ? slope : counter_behind(known, access->args[WF_ADDRESS], access->block->loop, 0);
  bool stores = wf_written_pointer(access) && !(flat && program->annotations.max_threads);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (stores && stepping) limit(limits, axis, stepping, LOOP_AXIS, flat ? WF_WARP_SIZE : MIN_STEP);
    if (stores) limit(limits, axis, slope, BUFFER_AXIS, flat ? WF_WARP_SIZE : MIN_STEP);
    for (unsigned other = 0; !flat && other < 3; ++other) limit(limits, axis, slope, other, MIN_TILE);
  }
}

static void limit_by_strides(unsigned *limits, const wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  wf_arena arena = {0};
  slopes *known = WF_NEW_ARRAY(&arena, slopes, program->ops.count);
  bool flat = limits[1] == 1 && limits[2] == 1;
  WF_EACH (block, program->blocks) {
    bool selective = selects_threads(slice->facts, *block);
    WF_EACH (phi, (*block)->phis) known[(*phi)->id] = counter_slopes(known, *phi);
    WF_EACH (op, (*block)->ops) {
      known[(*op)->id] = slopes_of(known, *op);
      if (selective) continue;
      if (wf_is_access((*op)->code) && (*op)->args[WF_ADDRESS] && !((*op)->flags & WF_PART))
        limit_by_access(limits, program, known, *op);
      for (unsigned axis = 0; !flat && axis < 3; ++axis)
        limit(limits, axis, &known[(*op)->id], BLOCK_AXES + axis, MIN_TILE);
      // A thread's number may reach its addresses by way of a division, or of memory.
      if (!flat && known[(*op)->id].of[0] == UNIT && wf_has_part(slice, *op, WF_PART_RUNS))
        limit(limits, 0, &known[(*op)->id], 1, MIN_TILE);
    }
  }
  wf_arena_free(&arena);
}

static bool tells_lanes_apart(const wf_program *program) {
  WF_EACH (op, program->ops)
    if (wf_is_exchange((*op)->code) ||
        ((*op)->code >= WF_OP_MATRIX && (*op)->code <= WF_OP_TENSOR_RELINQUISH) ||
        (*op)->code == WF_OP_WARP_BARRIER)
      return true;
  return wf_reads_special(program, WF_THREAD_X) || wf_reads_special(program, WF_LANE);
}

void wf_limit_block(const wf_slice *slice, unsigned axes, unsigned limits[3]) {
  const wf_program *program = slice->facts->program;
  for (unsigned axis = 1; axis < 3; ++axis) limits[axis] = axes >> axis & 1 ? WF_MAX_BLOCK_THREADS : 1;
  limits[0] = limits[1] * limits[2] > 1 && !tells_lanes_apart(program) ? 1 : WF_MAX_BLOCK_THREADS;
  limit_by_strides(limits, slice);
}
