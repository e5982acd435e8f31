#include "analysis/address.h"

#include "analysis/affine/interval.h"
#include "support/map.h"

enum { MAX_DEPTH = 24, MAX_VISITS = 200, MAX_RANGE_DEPTH = 6, MAX_GUARDS = 64 };
static const int64_t UNBOUNDED = 1LL << 31;

static int64_t constant_of(const wf_op *op) { return wf_signed(op->number, op->bits); }
static bool is_extension(const wf_op *op) { return op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT; }

static const wf_op *strip_extensions(const wf_op *op) {
  while (is_extension(op) && op->bits >= op->args[0]->bits) op = op->args[0];
  return op;
}

// What the source says of an index. One that nothing bounds is taken not to be negative, so this is a guide
// for samples and no proof.
static wf_interval range_of(const wf_op *op, unsigned depth) {
  const wf_interval any = {0, op->bits < 31 ? (int64_t)wf_low_mask(op->bits) : UNBOUNDED};
  if (wf_is_constant(op) && llabs(constant_of(op) / 2) < UNBOUNDED)
    return (wf_interval){constant_of(op), constant_of(op)};
  if (!wf_is_arithmetic(op->code) || depth == MAX_RANGE_DEPTH) return any;
  wf_interval a = range_of(op->args[0], depth + 1), b = op->args[1] ? range_of(op->args[1], depth + 1) : any;
  const bool divides = op->code == WF_OP_UDIV || op->code == WF_OP_SDIV;
  const bool shifts_right = op->code == WF_OP_LSHR || op->code == WF_OP_ASHR;
  if (a.high >= UNBOUNDED && divides) return any;
  if (a.high >= UNBOUNDED && shifts_right) a.high = (int64_t)wf_low_mask(WF_MIN(op->bits, 63));

  wf_interval result;
  if (is_extension(op))
    result = a;
  else if (op->code == WF_OP_SELECT)
    result = wf_hull_of(b, range_of(op->args[2], depth + 1));
  else if (op->code >= WF_OP_POPCOUNT && op->code <= WF_OP_CTZ)
    result = (wf_interval){0, op->variant};
  else
    result = wf_interval_of(op->code, a, b);
  return wf_lies_within(result, (wf_interval){-UNBOUNDED / 2, any.high}) ? result : any;
}

static void narrow(wf_interval *known, const wf_op *value, const wf_op *condition, bool holds) {
  if (!condition || condition->code < WF_OP_ULT || condition->code > WF_OP_SLE) return;
  bool strict = (condition->code == WF_OP_ULT || condition->code == WF_OP_SLT) == holds;
  const wf_op *below = strip_extensions(condition->args[!holds]),
              *above = strip_extensions(condition->args[holds]);
  if (below == value) known->high = WF_MIN(known->high, range_of(above, 0).high - strict);
  if (above == value) known->low = WF_MAX(known->low, range_of(below, 0).low + strict);
}

// Uses the branches and assumptions on the way to the access.
static wf_interval guarded_range(const wf_facts *facts, const wf_op *access, const wf_op *value) {
  wf_interval known = range_of(value, 0);
  value = strip_extensions(value);
  const wf_block *block = access->block;
  for (unsigned i = 0; block && i < MAX_GUARDS && block->index >= value->block->index; ++i) {
    WF_EACH (op, block->ops)
      if ((*op)->code == WF_OP_ASSUME) narrow(&known, value, (*op)->args[WF_VALUE], true);
    const wf_block *above = wf_flow_of(&facts->flow, block)->dominator;
    if (above && block->predecessors.count == 1 && above->successors.count == 2)
      narrow(&known, value, wf_terminator(above)->args[WF_VALUE], above->successors.at[1] == block);
    block = above;
  }
  return known;
}

typedef struct decomposition {
  wf_arena *arena;
  const wf_facts *facts;
  const wf_op *access;
  wf_address_form form;
  unsigned visits;
  WF_VEC(int64_t) strides; // of the terms that depend on the thread and not on data
} decomposition;

static bool is_block_wide(const wf_facts *facts, const wf_op *op) {
  return !(wf_depends(facts, op) & (WF_ON_THREAD | WF_ON_DATA));
}

static void note_strides(decomposition *self, const wf_op *op, int64_t scale, unsigned depth) {
  if (!(wf_depends(self->facts, op) & WF_ON_THREAD) || depth >= MAX_DEPTH || ++self->visits >= MAX_VISITS ||
      llabs(scale) >= UNBOUNDED)
    return;
  bool scales =
      op->code == WF_OP_MUL && wf_is_constant(op->args[1]) && op->args[1]->number < (uint64_t)UNBOUNDED;
  if (op->code == WF_OP_ADD) note_strides(self, op->args[1], scale, depth + 1);
  if (op->code == WF_OP_ADD || is_extension(op) || scales)
    note_strides(self, op->args[0], scales ? scale * constant_of(op->args[1]) : scale, depth + 1);
  else
    WF_PUSH(self->arena, self->strides, scale);
}

// A byte is often used for all that it can hold, and a wider type hardly ever.
static bool is_unbounded(const wf_term *term) {
  unsigned bits = strip_extensions(term->value)->bits;
  return term->high >= UNBOUNDED || (bits >= 16 && (uint64_t)term->high == wf_low_mask(bits));
}

// `length` is that of the array which `op` indexes directly, or zero.
static void decompose(decomposition *self, const wf_op *op, wf_term term, uint64_t length, unsigned depth) {
  if (!(wf_depends(self->facts, op) & WF_ON_DATA)) {
    note_strides(self, op, term.scale, depth);
    return;
  }
  const wf_op *a = op->args[0], *b = op->args[1];
  bool splits = depth < MAX_DEPTH && ++self->visits < MAX_VISITS && llabs(term.scale) < UNBOUNDED;
  if (splits && op->code == WF_OP_MUL && !is_block_wide(self->facts, b)) a = op->args[1], b = op->args[0];
  if (splits && (op->code == WF_OP_ADD || op->code == WF_OP_SUB)) {
    decompose(self, a, term, 0, depth + 1);
    term.scale *= op->code == WF_OP_SUB ? -1 : 1;
    decompose(self, b, term, 0, depth + 1);
  } else if (splits &&
             ((is_extension(op) && op->bits >= 32 && a->bits >= 32) || op->code == WF_OP_MAP_RANK)) {
    term.is_signed = op->code == WF_OP_SEXT;
    decompose(self, a, term, length, depth + 1);
  } else if (splits && op->code == WF_OP_SHL && wf_is_constant(b) && b->number < 31) {
    term.scale *= 1LL << b->number;
    decompose(self, a, term, 0, depth + 1);
  } else if (splits && op->code == WF_OP_MUL && wf_is_constant(b) && llabs(constant_of(b) / 2) < UNBOUNDED) {
    term.scale *= constant_of(b);
    decompose(self, a, term, op->number, depth + 1);
  } else if (splits && op->code == WF_OP_MUL && !term.factor && is_block_wide(self->facts, b)) {
    term.factor = b;
    decompose(self, a, term, 0, depth + 1);
  } else if (wf_set_is_empty(wf_pointees(self->facts, op))) { // a pointer that was stored is no index
    wf_interval known = guarded_range(self->facts, self->access, op);
    const wf_op *digit = strip_extensions(op);
    bool is_remainder = digit->code == WF_OP_UREM || digit->code == WF_OP_SREM;
    if (is_remainder && is_block_wide(self->facts, digit->args[1])) term.limit = digit->args[1];
    term.value = op;
    term.length = length;
    term.low = known.low;
    term.high = known.high;
    term.is_stated = !is_unbounded(&term);
    term.high = WF_MAX(known.low, length ? WF_MIN(known.high, (int64_t)length - 1) : known.high);
    WF_PUSH(self->arena, self->form.loaded, term);
  }
}

wf_address_form wf_decompose_address(wf_arena *arena, const wf_facts *facts, const wf_op *access,
                                     const wf_op *address) {
  decomposition self = {.arena = arena, .facts = facts, .access = access};
  if (wf_depends(facts, address) & WF_ON_DATA) decompose(&self, address, (wf_term){.scale = 1}, 0, 0);
  // In `row[warp * 256 + digit]` the digit stays below 256.
  WF_EACH (term, self.form.loaded)
    WF_EACH (stride, self.strides)
      if (is_unbounded(term) && !term->factor && term->scale > 0 && *stride > term->scale)
        term->high = WF_MAX(term->low, WF_MIN(term->high, *stride / term->scale - 1));
  const wf_op *at = address;
  for (unsigned depth = 0; depth < MAX_DEPTH && (at->code == WF_OP_ZEXT || at->flags & WF_POINTER); ++depth) {
    if (!wf_is_arithmetic(at->code)) break;
    const wf_op *sum = at, *step = at->args[1];
    at = at->args[0];
    if (!step || wf_is_constant(step)) continue;
    if (step->code == WF_OP_MUL && step->number && (wf_depends(facts, step) & ~WF_ON_SHAPE) == WF_ON_THREAD)
      WF_PUSH(arena, self.form.bounds, (wf_bound){step->args[0], step->number});
    bool picks_row = step->code == WF_OP_MUL && step->number && wf_is_constant(step->args[1]) &&
                     wf_depends(facts, step) & WF_ON_THREAD && !(wf_depends(facts, sum) & WF_ON_DATA);
    if (picks_row && !self.form.row) {
      self.form.row = sum;
      self.form.row_bytes = step->args[1]->number;
    }
    if (!self.form.array && !(wf_depends(facts, at) & (WF_ON_THREAD | WF_ON_ITERATION))) self.form.array = at;
  }
  return self.form;
}

bool wf_is_input(const wf_facts *facts, const wf_op *op) {
  if (op->code == WF_OP_SPECIAL) return op->variant >= WF_BLOCK_X && op->variant <= WF_GRID_SIZE_Z;
  if (op->code != WF_OP_LOAD) return op->code == WF_OP_ARGUMENT && !op->is_fixed;
  const wf_op *address = op->args[WF_ADDRESS];
  return !(op->flags & (WF_STRONG | WF_VOLATILE | WF_POINTER)) &&
         !(wf_depends(facts, address) & WF_ON_THREAD) &&
         !wf_may_point_into(facts, address, WF_SPACE_SHARED) &&
         !wf_may_point_into(facts, address, WF_SPACE_PRIVATE) &&
         !wf_may_point_into(facts, address, WF_SPACE_TABLE);
}

wf_ops wf_inputs_of(wf_arena *arena, const wf_facts *facts, const wf_op *value) {
  wf_ops inputs = {0}, pending = {0};
  wf_map seen = {0};
  WF_PUSH(arena, pending, facts->program->ops.at[value->id]);
  while (pending.count) {
    wf_op *op = pending.at[--pending.count];
    if (!op || !(wf_depends(facts, op) & WF_ON_INPUT) || (*wf_map_slot(arena, &seen, op->id))++) continue;
    if (wf_is_input(facts, op)) WF_PUSH(arena, inputs, op);
    for (unsigned i = 0; op->code != WF_OP_LOAD && i < WF_ROLES; ++i) WF_PUSH(arena, pending, op->args[i]);
    for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count; ++i)
      WF_PUSH(arena, pending, op->incoming[i]);
    if (op->incoming && !wf_is_header(op->block))
      WF_PUSH(arena, pending, wf_terminator(wf_flow_of(&facts->flow, op->block)->dominator));
  }
  return inputs;
}
