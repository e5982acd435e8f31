#include "analysis/symbolic.h"

#include "analysis/guards.h"
#include "ir/llvm.h"
#include "support/math.h"

enum { MAX_VALUE_DEPTH = 200 };
// A shared address is never null, and its offset fits in 18 bits.
enum { LOWEST_ADDRESS = 1024, HIGHEST_ADDRESS = 1 << 19 };

// Sums and products are right in their low bits whatever their high bits hold, so a formula is cut to its
// width only when something looks at those.
typedef struct reading {
  const wf_formula *formula;
  bool is_cut;      // it equals the value read as signed
  bool is_unsigned; // or as unsigned
} reading;

static reading read_value(wf_symbolic *s, const wf_op *value, const wf_block *user);

static reading cut(const wf_formula *formula) { return (reading){formula, .is_cut = true}; }
static reading uncut(const wf_formula *formula) { return (reading){.formula = formula}; }
static const wf_formula *number(wf_symbolic *s, int64_t value) { return wf_number(&s->set, value); }
static const wf_formula *minus(wf_symbolic *s, const wf_formula *a) {
  return wf_product(&s->set, number(s, -1), a);
}

static const wf_formula *operand(wf_symbolic *s, const wf_op *op, unsigned index, bool is_signed) {
  return wf_value_of(s, op->args[index], op->block, is_signed);
}

const wf_formula *wf_new_symbol(wf_symbolic *s, wf_symbol_meaning meaning, int64_t low, int64_t high) {
  WF_PUSH(s->set.arena, s->meanings, meaning);
  return wf_symbol(&s->set, s->meanings.count - 1, meaning.kind, low, high);
}

static int64_t highest(unsigned bits, bool is_signed) {
  return (int64_t)wf_low_mask(bits == 64 || (is_signed && bits > 1) ? bits - 1 : bits);
}

static int64_t lowest(unsigned bits, bool is_signed) {
  return bits == 64 || (is_signed && bits > 1) ? -highest(bits, true) - 1 : 0;
}

static const wf_formula *unknown(wf_symbolic *s, wf_symbol_meaning meaning, unsigned bits, bool is_signed) {
  return wf_new_symbol(s, meaning, lowest(bits, is_signed), highest(bits, is_signed));
}

const wf_formula *wf_cut(wf_symbolic *s, const wf_formula *formula, unsigned bits, bool is_signed) {
  if (bits == 64) return formula;
  return wf_apply(&s->set, is_signed && bits > 1 ? WARPFENCE_NEED_SIGNED : WARPFENCE_NEED_UNSIGNED, formula,
                  number(s, bits));
}

const wf_formula *wf_value_of(wf_symbolic *s, const wf_op *value, const wf_block *user, bool is_signed) {
  const reading r = read_value(s, value, user);
  if (is_signed ? r.is_cut : r.is_unsigned || (r.is_cut && r.formula->low >= 0)) return r.formula;
  const wf_formula *formula = wf_cut(s, r.formula, value->bits, is_signed);
  return formula ? formula
                 : unknown(s, (wf_symbol_meaning){.kind = WF_SYMBOL_VARYING}, value->bits, is_signed);
}

const wf_formula *wf_base_of(wf_symbolic *s, const wf_object *object) {
  const wf_formula *address = wf_map_find(&s->objects, object);
  if (address) return address;
  const wf_symbol_meaning meaning = {object->dynamic ? WF_SYMBOL_DYNAMIC : WF_SYMBOL_OBJECT,
                                     .object = object};
  address =
      object->space == WF_SPACE_SHARED
          ? wf_plus(&s->set, wf_new_symbol(s, meaning, LOWEST_ADDRESS, HIGHEST_ADDRESS), WF_SHARED_WINDOW)
          : unknown(s, meaning, 64, true);
  wf_map_link(s->set.arena, &s->objects, object, address);
  return address;
}

const wf_formula *wf_contiguous_bytes(wf_symbolic *s, const wf_op *access) {
  enum { ROW_BYTES = 16, ALL_LANES = 4 };
  if (access->flags & (WF_PART | WF_TENSOR_MAP)) return NULL;
  switch (access->code) {
  case WF_OP_LOAD:
  case WF_OP_STORE:
  case WF_OP_ATOMIC: return number(s, (int64_t)access->number);
  case WF_OP_COPY:
  case WF_OP_FILL:
  case WF_OP_ASYNC_COPY: return access->args[WF_COUNT] ? operand(s, access, WF_COUNT, false) : NULL;
  case WF_OP_MATRIX:
    return access->variant == ALL_LANES && !(access->flags & WF_WHOLE) ? number(s, ROW_BYTES) : NULL;
  default: return NULL;
  }
}

const wf_formula *wf_thread_count(wf_symbolic *s, unsigned axes) {
  const wf_formula *count = number(s, 1);
  for (unsigned axis = 0; axis < WF_MIN(axes, 3); ++axis) count = wf_product(&s->set, count, s->extent[axis]);
  return count;
}

const wf_formula *wf_thread_rank(wf_symbolic *s, unsigned axes) {
  const wf_formula *rank = number(s, 0);
  for (unsigned axis = 0; axis < WF_MIN(axes, 3); ++axis)
    rank = wf_sum(&s->set, rank, wf_product(&s->set, wf_thread_count(s, axis), s->thread[axis]));
  return rank;
}

static bool is_only_read(LLVMValueRef pointer) {
  for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    const bool derives = LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user);
    const bool copies = LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) != pointer;
    if (derives ? !is_only_read(user) : !LLVMIsALoadInst(user) && !copies) return false;
  }
  return true;
}

// A scalar parameter, or a field of a struct that the kernel takes by value and does not change.
static const wf_formula *argument(wf_symbolic *s, const wf_op *op) {
  const wf_object *holder = wf_object_at(&s->program->objects, op->number);
  if (!holder || (op->bits % 8 && op->bits != 1)) return NULL;
  for (unsigned i = 0; i < LLVMCountParams(s->program->kernel); ++i) {
    if (LLVMGetParam(s->program->kernel, i) != holder->value) continue;
    LLVMValueRef parameter = LLVMGetParam(s->program->copy, i);
    if (LLVMGetTypeKind(LLVMTypeOf(parameter)) == LLVMPointerTypeKind && !is_only_read(parameter))
      return NULL;
    const warpfence_need_step step = {WARPFENCE_NEED_ARGUMENT, (uint16_t)i, (uint16_t)((op->bits + 7) / 8),
                                      (int64_t)(op->number - holder->base)};
    return step.value < 0 ? NULL : wf_leaf(&s->set, step, lowest(op->bits, true), highest(op->bits, true));
  }
  return NULL;
}

static const wf_formula *special_register(wf_symbolic *s, wf_special special) {
  if (special <= WF_THREAD_Z) return s->thread[special - WF_THREAD_X];
  if (special <= WF_BLOCK_SIZE_Z) return s->extent[special - WF_BLOCK_SIZE_X];
  if (special <= WF_BLOCK_Z) return s->block[special - WF_BLOCK_X];
  if (special <= WF_GRID_SIZE_Z)
    return wf_leaf(&s->set, (warpfence_need_step){WARPFENCE_NEED_GRID, .value = special - WF_GRID_SIZE_X}, 1,
                   INT32_MAX);
  return special == WF_LANE
             ? wf_apply(&s->set, WARPFENCE_NEED_AND, wf_thread_rank(s, 3), number(s, WF_WARP_SIZE - 1))
             : NULL;
}

static const wf_formula *choice(wf_symbolic *s, const wf_formula *condition, const wf_formula *yes,
                                const wf_formula *no) {
  if (!condition || !yes || !no) return NULL;
  if (condition->step.operation == WARPFENCE_NEED_EQUAL && wf_equals(condition->b, 0) &&
      condition->a->step.operation == WARPFENCE_NEED_LESS)
    return choice(s, condition->a, no, yes);
  if (condition->step.operation == WARPFENCE_NEED_LESS && condition->a == yes && condition->b == no)
    return wf_apply(&s->set, WARPFENCE_NEED_MIN, yes, no);
  if (condition->step.operation == WARPFENCE_NEED_LESS && condition->a == no && condition->b == yes)
    return wf_apply(&s->set, WARPFENCE_NEED_MAX, yes, no);
  if (yes->low >= 0 && no->low >= 0 && (yes->high | no->high) <= 1)
    return wf_apply(&s->set, WARPFENCE_NEED_OR, wf_apply(&s->set, WARPFENCE_NEED_AND, condition, yes),
                    wf_apply(&s->set, WARPFENCE_NEED_AND, wf_negation(&s->set, condition), no));
  return wf_sum(&s->set, no, wf_product(&s->set, condition, wf_difference(&s->set, yes, no)));
}

static reading merged(wf_symbolic *s, const wf_op *phi) {
  const wf_formula *result = NULL;
  for (uint32_t i = phi->block->predecessors.count; i-- > 0;) {
    const wf_formula *value = wf_value_of(s, phi->incoming[i], phi->block, true);
    result =
        result ? choice(s, wf_arrival_condition(s, phi->block->predecessors.at[i], phi->block), value, result)
               : value;
    if (!result) break;
  }
  return cut(result);
}

// Whether the source promises that a signed result does not overflow.
static bool never_wraps(const wf_op *op) {
  LLVMValueRef instruction = op->instruction;
  return instruction && LLVMIsABinaryOperator(instruction) &&
         LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMIntegerTypeKind &&
         LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) == op->bits && LLVMGetNSW(instruction);
}

static reading carried(wf_symbolic *s, const wf_op *phi) {
  const wf_loop *loop = phi->block->loop;
  const wf_induction counter = wf_induction_of(phi);
  if (!counter.initial) return (reading){0};
  const wf_formula *step = wf_step_of(s, phi);
  const wf_formula *initial = wf_value_of(s, counter.initial, phi->block, true);
  const wf_trips *trips = wf_trips_of(s, loop);
  const wf_formula *iteration = step ? trips->iteration : NULL;
  if (!iteration)
    return cut(unknown(s, (wf_symbol_meaning){WF_SYMBOL_CARRIED, .loop = loop, .initial = initial}, phi->bits,
                       true));
  const wf_formula *moved = wf_product(&s->set, step, iteration);
  if (trips->bounded == phi)
    return (reading){wf_sum(&s->set, trips->start, moved), trips->is_signed, !trips->is_signed};
  return (reading){wf_sum(&s->set, initial, moved), .is_cut = never_wraps(counter.next)};
}

static const wf_formula *less(wf_symbolic *s, const wf_op *op, unsigned left, bool is_signed) {
  const wf_formula *a = operand(s, op, left, is_signed), *b = operand(s, op, !left, is_signed);
  const wf_formula *result = wf_apply(&s->set, WARPFENCE_NEED_LESS, a, b), *zero = number(s, 0);
  if (is_signed || op->args[0]->bits < 64) return is_signed && op->args[0]->bits == 1 ? NULL : result;
  // Where exactly one has its top bit set, the unsigned order is the reverse of the signed one.
  return wf_apply(&s->set, WARPFENCE_NEED_XOR, result,
                  wf_apply(&s->set, WARPFENCE_NEED_XOR, wf_apply(&s->set, WARPFENCE_NEED_LESS, a, zero),
                           wf_apply(&s->set, WARPFENCE_NEED_LESS, b, zero)));
}

static const wf_formula *equal(wf_symbolic *s, const wf_op *op) {
  const wf_formula *a = operand(s, op, 0, true);
  return wf_apply(&s->set, WARPFENCE_NEED_EQUAL, a, operand(s, op, 1, true));
}

static const wf_formula *extreme(wf_symbolic *s, const wf_op *op, unsigned first, bool is_signed) {
  const wf_formula *condition = less(s, op, 0, is_signed), *yes = operand(s, op, first, is_signed);
  return choice(s, condition, yes, operand(s, op, !first, is_signed));
}

static reading low_bits(wf_symbolic *s, const wf_op *op, warpfence_need_operation operation) {
  const bool is_bitwise = op->code == WF_OP_AND || op->code == WF_OP_OR || op->code == WF_OP_XOR;
  const bool is_exact = !is_bitwise && never_wraps(op);
  const reading a = is_exact ? cut(operand(s, op, 0, true)) : read_value(s, op->args[0], op->block);
  const reading b = is_exact || op->code == WF_OP_SHL ? cut(operand(s, op, 1, true))
                                                      : read_value(s, op->args[1], op->block);
  return (reading){
      wf_apply(&s->set, operation, a.formula, op->code == WF_OP_SUB ? minus(s, b.formula) : b.formula),
      .is_cut = (is_exact || is_bitwise) && a.is_cut && b.is_cut};
}

// Division by a negative number is zero in a formula, so its sign is moved to the other side.
static const wf_formula *signed_division(wf_symbolic *s, const wf_op *op,
                                         warpfence_need_operation operation) {
  const wf_formula *a = operand(s, op, 0, true), *b = operand(s, op, 1, true);
  if (b->low >= 0 || operation == WARPFENCE_NEED_SHIFT_RIGHT) return wf_apply(&s->set, operation, a, b);
  const wf_formula *result =
      wf_apply(&s->set, operation, a, wf_apply(&s->set, WARPFENCE_NEED_MAX, b, minus(s, b)));
  if (operation == WARPFENCE_NEED_REMAINDER) return result;
  const wf_formula *negative = wf_apply(&s->set, WARPFENCE_NEED_LESS, b, number(s, 0));
  return choice(s, negative, minus(s, result), result);
}

static const wf_formula *unsigned_division(wf_symbolic *s, const wf_op *op,
                                           warpfence_need_operation operation) {
  const wf_formula *a = operand(s, op, 0, false), *b = operand(s, op, 1, false);
  if (a->low >= 0 && b->low >= 0) return wf_apply(&s->set, operation, a, b);
  // These are 64 bits wide, and only shifts and masks can be expressed.
  if (!wf_is_number(b) || b->low < 1 || (op->code != WF_OP_LSHR && (b->low & (b->low - 1)))) return NULL;
  if (op->code == WF_OP_UREM) return wf_apply(&s->set, WARPFENCE_NEED_AND, a, number(s, b->low - 1));
  const int64_t shift = op->code == WF_OP_LSHR ? b->low & 63 : __builtin_ctzll((uint64_t)b->low);
  return wf_cut(s, wf_apply(&s->set, WARPFENCE_NEED_SHIFT_RIGHT, a, number(s, shift)), 64 - (unsigned)shift,
                false);
}

static reading resized(wf_symbolic *s, const wf_op *op) {
  const wf_op *from = op->args[0];
  if (op->bits <= from->bits) return uncut(read_value(s, from, op->block).formula);
  const wf_formula *value = operand(s, op, 0, op->code == WF_OP_SEXT);
  return cut(op->code == WF_OP_SEXT && from->bits == 1 ? minus(s, value) : value);
}

static reading selected(wf_symbolic *s, const wf_op *op) {
  if (op->args[0]->bits != 1) return (reading){0};
  const wf_formula *condition = operand(s, op, 0, false), *yes = operand(s, op, 1, true);
  return cut(choice(s, condition, yes, operand(s, op, 2, true)));
}

static reading translate(wf_symbolic *s, const wf_op *op) {
  switch (op->code) {
  case WF_OP_CONSTANT:
    return cut(number(s, op->bits == 1 ? (int64_t)op->number : wf_signed(op->number, op->bits)));
  case WF_OP_OBJECT: return cut(wf_base_of(s, op->object));
  case WF_OP_ARGUMENT: return cut(argument(s, op));
  case WF_OP_SPECIAL: return cut(special_register(s, op->variant));
  case WF_OP_PHI: return wf_is_header(op->block) ? carried(s, op) : merged(s, op);
  case WF_OP_ADD:
  case WF_OP_SUB: return low_bits(s, op, WARPFENCE_NEED_ADD);
  case WF_OP_MUL: return low_bits(s, op, WARPFENCE_NEED_MULTIPLY);
  case WF_OP_SHL: return low_bits(s, op, WARPFENCE_NEED_SHIFT_LEFT);
  case WF_OP_AND: return low_bits(s, op, WARPFENCE_NEED_AND);
  case WF_OP_OR: return low_bits(s, op, WARPFENCE_NEED_OR);
  case WF_OP_XOR: return low_bits(s, op, WARPFENCE_NEED_XOR);
  case WF_OP_UDIV: return uncut(unsigned_division(s, op, WARPFENCE_NEED_DIVIDE));
  case WF_OP_UREM: return uncut(unsigned_division(s, op, WARPFENCE_NEED_REMAINDER));
  case WF_OP_LSHR: return uncut(unsigned_division(s, op, WARPFENCE_NEED_SHIFT_RIGHT));
  case WF_OP_SDIV: return cut(signed_division(s, op, WARPFENCE_NEED_DIVIDE));
  case WF_OP_SREM: return cut(signed_division(s, op, WARPFENCE_NEED_REMAINDER));
  case WF_OP_ASHR: return cut(signed_division(s, op, WARPFENCE_NEED_SHIFT_RIGHT));
  case WF_OP_UMIN:
  case WF_OP_UMAX: return uncut(extreme(s, op, op->code == WF_OP_UMAX, false));
  case WF_OP_SMIN:
  case WF_OP_SMAX: return cut(extreme(s, op, op->code == WF_OP_SMAX, true));
  case WF_OP_EQ: return cut(equal(s, op));
  case WF_OP_NE: return cut(wf_negation(&s->set, equal(s, op)));
  case WF_OP_ULT:
  case WF_OP_SLT: return cut(less(s, op, 0, op->code == WF_OP_SLT));
  case WF_OP_ULE:
  case WF_OP_SLE: return cut(wf_negation(&s->set, less(s, op, 1, op->code == WF_OP_SLE)));
  case WF_OP_SELECT: return selected(s, op);
  case WF_OP_ZEXT:
  case WF_OP_SEXT: return resized(s, op);
  default: return (reading){0};
  }
}

static reading read_value(wf_symbolic *s, const wf_op *value, const wf_block *user) {
  // Past the end of its loop, a value is that of an unknown iteration.
  for (const wf_loop *loop = value->block->loop; !wf_loop_contains(loop, user); loop = loop->parent)
    if (!wf_is_invariant(value, loop))
      return cut(unknown(s, (wf_symbol_meaning){.kind = WF_SYMBOL_VARYING}, value->bits, true));
  const reading *known = wf_map_find(&s->values, value);
  if (known) return *known;

  reading result = {0};
  if (++s->depth < MAX_VALUE_DEPTH) result = translate(s, value);
  --s->depth;
  const wf_symbol_meaning meaning = {.kind = value->block->loop ? WF_SYMBOL_VARYING : WF_SYMBOL_SETTLED};
  if (!result.formula) result = cut(unknown(s, meaning, value->bits, true));
  wf_map_link(s->set.arena, &s->values, value, wf_copy(s->set.arena, &result, sizeof result));
  return result;
}

wf_symbolic *wf_symbolic_open(wf_arena *arena, const wf_facts *facts) {
  const wf_program *program = facts->program;
  wf_symbolic *s = WF_NEW(arena, wf_symbolic);
  *s = (wf_symbolic){
      .set = {.arena = arena}, .program = program, .facts = facts, .joins = wf_find_joins(arena, program)};
  const unsigned most =
      program->annotations.max_threads ? program->annotations.max_threads : WF_MAX_BLOCK_THREADS;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const unsigned stated = program->annotations.block[axis];
    const warpfence_need_step extent = {WARPFENCE_NEED_BLOCK, .value = axis};
    s->extent[axis] = stated ? number(s, stated) : wf_leaf(&s->set, extent, 1, most);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    s->thread[axis] = wf_new_symbol(s, (wf_symbol_meaning){WF_SYMBOL_THREAD, .dimension = axis}, 0,
                                    WF_MIN(s->extent[axis]->high, most) - 1);
    s->block[axis] =
        wf_new_symbol(s, (wf_symbol_meaning){WF_SYMBOL_BLOCK, .dimension = axis}, 0, INT32_MAX - 1);
  }
  return s;
}
