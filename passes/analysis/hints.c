#include "analysis/hints.h"

#include "analysis/launch.h"
#include "support/math.h"

// Slopes are by thread index, then by block index, then by iteration, then by the buffer that a loop picks.
enum {
  BLOCK_AXES = 3,
  LOOP_AXIS = 6,
  BUFFER_AXIS = 7,
  AXES = 8,
  MAX_RING = 64,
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
  int64_t grain; // after a division it grows only once in so many threads; else zero
} slopes;

static bool is_special(const wf_op *op, unsigned special) {
  return op && op->code == WF_OP_SPECIAL && op->variant == special;
}

static bool is_one(const wf_op *op) { return wf_is_constant(op) && op->number == 1; }

static slopes slopes_of(const slopes *known, const wf_op *op) {
  slopes result = {0};
  for (unsigned axis = 0; axis < 3; ++axis) {
    result.of[axis] = is_special(op, WF_THREAD_X + axis) ? UNIT : 0;
    result.of[BLOCK_AXES + axis] = is_special(op, WF_BLOCK_X + axis) ? UNIT : 0;
  }
  if (!wf_is_arithmetic(op->code)) return result;
  bool picks_buffer = (op->code == WF_OP_AND || op->code == WF_OP_UREM || op->code == WF_OP_SREM) &&
                      wf_is_constant(op->args[1]) && known[op->args[0]->id].of[LOOP_AXIS] == UNIT &&
                      !known[op->args[0]->id].of[0];
  bool flips =
      (op->code == WF_OP_XOR && is_one(op->args[1]) && known[op->args[0]->id].of[BUFFER_AXIS] == UNIT) ||
      (op->code == WF_OP_SUB && is_one(op->args[0]) && known[op->args[1]->id].of[BUFFER_AXIS] == UNIT);
  if (picks_buffer || flips) return (slopes){.of[BUFFER_AXIS] = UNIT};
  bool swapped = op->code == WF_OP_MUL && wf_is_constant(op->args[0]);
  const wf_op *a = op->args[swapped], *b = op->args[!swapped];
  int64_t factor = op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT || op->code == WF_OP_ADD;
  if (op->code == WF_OP_MUL && wf_is_constant(b) && !(b->number >> MAX_FACTOR_BITS))
    factor = (int64_t)b->number;
  if (op->code == WF_OP_SHL && wf_is_constant(b) && b->number < MAX_FACTOR_BITS) factor = 1LL << b->number;
  bool divides = (op->code == WF_OP_UDIV || op->code == WF_OP_SDIV) && wf_is_constant(b);
  int64_t divisor = divides && b->number && !(b->number >> MAX_FACTOR_BITS) ? (int64_t)b->number : 0;
  if ((op->code == WF_OP_LSHR || op->code == WF_OP_ASHR) && wf_is_constant(b) && b->number < MAX_FACTOR_BITS)
    divisor = 1LL << b->number;
  result.grain = WF_MAX(known[a->id].grain, op->code == WF_OP_ADD ? known[b->id].grain : 0);
  int64_t slope = known[a->id].of[0];
  if (divisor && slope && divisor * UNIT > slope) result.grain = WF_MAX(result.grain, divisor * UNIT / slope);
  for (unsigned i = 0; divisor && i < AXES; ++i)
    result.of[i] = known[a->id].of[i] % divisor ? 0 : known[a->id].of[i] / divisor;
  for (unsigned i = 0; !divisor && i < AXES; ++i) {
    int64_t own = known[a->id].of[i] * factor, other = op->code == WF_OP_ADD ? known[b->id].of[i] : 0;
    result.of[i] = i == LOOP_AXIS ? (own > other ? own : other) : own + other;
    if (result.of[i] > MAX_SLOPE) result.of[i] = 0;
  }
  return result;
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

static void limit(wf_hints *hints, unsigned axis, const slopes *slope, unsigned other, int64_t least) {
  int64_t ratio = slope->of[axis] ? slope->of[other] / slope->of[axis] : 0;
  if (!axis && slope->grain && ratio % slope->grain) return;
  if (ratio >= least && ratio < hints->limits[axis]) hints->limits[axis] = (unsigned)ratio;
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

static void limit_by_access(wf_hints *hints, const wf_program *program, const slopes *known,
                            const wf_op *access) {
  const slopes *slope = &known[access->args[WF_ADDRESS]->id];
  bool flat = hints->limits[1] == 1 && hints->limits[2] == 1;
  const slopes *stepping =
      slope->of[LOOP_AXIS] ? slope : counter_behind(known, access->args[WF_ADDRESS], access->block->loop, 0);
  bool stores = wf_written_pointer(access) && !(flat && program->annotations.max_threads);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (stores && stepping) limit(hints, axis, stepping, LOOP_AXIS, flat ? WF_WARP_SIZE : MIN_STEP);
    if (stores) limit(hints, axis, slope, BUFFER_AXIS, flat ? WF_WARP_SIZE : MIN_STEP);
    for (unsigned other = 0; !flat && other < 3; ++other) limit(hints, axis, slope, other, MIN_TILE);
  }
}

static void limit_by_strides(wf_hints *hints, const wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  wf_arena arena = {0};
  slopes *known = WF_NEW_ARRAY(&arena, slopes, program->ops.count);
  bool flat = hints->limits[1] == 1 && hints->limits[2] == 1;
  WF_EACH (block, program->blocks) {
    bool selective = selects_threads(slice->facts, *block);
    WF_EACH (phi, (*block)->phis) known[(*phi)->id] = counter_slopes(known, *phi);
    WF_EACH (op, (*block)->ops) {
      known[(*op)->id] = slopes_of(known, *op);
      if (selective) continue;
      if (wf_is_access((*op)->code) && (*op)->args[WF_ADDRESS] && !((*op)->flags & WF_PART))
        limit_by_access(hints, program, known, *op);
      for (unsigned axis = 0; !flat && axis < 3; ++axis)
        limit(hints, axis, &known[(*op)->id], BLOCK_AXES + axis, MIN_TILE);
      // A thread's number may reach its addresses by way of a division, or of memory.
      if (!flat && known[(*op)->id].of[0] == UNIT && wf_has_part(slice, *op, WF_PART_RUNS))
        limit(hints, 0, &known[(*op)->id], 1, MIN_TILE);
    }
  }
  wf_arena_free(&arena);
}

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
  wf_hints hints = {.limits = {WF_MAX_BLOCK_THREADS, 1, 1}};
  for (unsigned axis = 1; axis < 3; ++axis)
    if (wf_reads_special(program, WF_THREAD_X + axis)) hints.limits[axis] = WF_MAX_BLOCK_THREADS;
  if (hints.limits[1] * hints.limits[2] > 1 && !tells_lanes_apart(program)) hints.limits[0] = 1;
  limit_by_strides(&hints, slice);
  WF_EACH (op, program->ops)
    if (wf_is_arithmetic((*op)->code) && wf_has_part(slice, *op, WF_PART_RUNS)) note_uses(&hints, slice, *op);
  return hints;
}
