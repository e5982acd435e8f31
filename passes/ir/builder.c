#include "ir/builder.h"

#include "ir/compute.h"

static wf_op *append(wf_program *program, wf_block *block, wf_opcode code, unsigned bits) {
  wf_op *op = wf_new_op(program, code, bits);
  op->block = block;
  WF_PUSH(program->arena, block->ops, op);
  return op;
}

wf_op *wf_build(wf_builder *builder, wf_opcode code, unsigned bits) {
  wf_op *op = append(builder->program, builder->block, code, bits);
  op->instruction = builder->instruction;
  op->tag = builder->tag;
  return op;
}

wf_op *wf_build_effect(wf_builder *builder, wf_opcode code, unsigned bits) {
  wf_op *op = wf_build(builder, code, bits);
  op->guard = builder->guard;
  op->flags = builder->place_is_open ? WF_PLACE : 0;
  builder->place_is_open = false;
  return op;
}

wf_op *wf_build_leaf(wf_builder *builder, wf_opcode code, unsigned bits) {
  return append(builder->program, builder->program->blocks.at[0], code, bits);
}

wf_op *wf_build_constant(wf_builder *builder, unsigned bits, uint64_t value) {
  bits = WF_MIN(bits, 64);
  value &= wf_low_mask(bits);
  uint64_t unshared = 0;
  uint64_t *known = value == UINT64_MAX
                        ? &unshared
                        : wf_map_slot(builder->program->arena, &builder->constants[bits], value);
  if (*known) return builder->program->ops.at[*known - 1];
  wf_op *op = wf_build_leaf(builder, WF_OP_CONSTANT, bits);
  op->number = value;
  *known = op->id + 1;
  return op;
}

wf_op *wf_build_special(wf_builder *builder, wf_special special) {
  if (!builder->specials[special]) {
    builder->specials[special] = wf_build_leaf(builder, WF_OP_SPECIAL, 32);
    builder->specials[special]->variant = (uint16_t)special;
    builder->program->registers_read |= 1U << special;
  }
  return builder->specials[special];
}

wf_op *wf_build_object(wf_builder *builder, wf_object *object) {
  wf_op *op = wf_build_leaf(builder, WF_OP_OBJECT, 64);
  op->object = object;
  return op;
}

static bool is_known(const wf_op *op) { return !op || wf_is_constant(op); }
static uint64_t value_of(const wf_op *op) { return op ? op->number : 0; }

wf_op *wf_build_arithmetic(wf_builder *builder, wf_opcode code, unsigned bits, wf_op *a, wf_op *b, wf_op *c) {
  bits = WF_MIN(bits, 64);
  // Floating-point results are approximate, and a constant must be exact.
  if (code < WF_OP_FADD && is_known(a) && is_known(b) && is_known(c))
    return wf_build_constant(builder, bits,
                             wf_compute(code, bits, a->bits, a->number, value_of(b), value_of(c)));
  wf_op *op = wf_build(builder, code, bits);
  op->variant = a->bits;
  op->args[0] = a;
  op->args[1] = b;
  op->args[2] = c;
  return op;
}

static bool is_index_and_extent(const wf_op *index, const wf_op *extent) {
  return index->code == WF_OP_SPECIAL && extent->code == WF_OP_SPECIAL && index->variant >= WF_BLOCK_X &&
         index->variant <= WF_BLOCK_Z && extent->variant == index->variant - WF_BLOCK_X + WF_GRID_SIZE_X;
}

wf_op *wf_build_binary(wf_builder *builder, wf_opcode code, wf_op *a, wf_op *b) {
  // A block's index is always below the grid's size, and no sample may pretend otherwise.
  bool rises = is_index_and_extent(a, b);
  if (wf_is_comparison(code) && (rises || is_index_and_extent(b, a)))
    return wf_build_constant(builder, 1, wf_compute(code, 1, a->bits, !rises, rises, 0));
  bool compares = wf_is_comparison(code) || code == WF_OP_FEQ || code == WF_OP_FLT || code == WF_OP_FLE;
  return wf_build_arithmetic(builder, code, compares ? 1 : a->bits, a, b, NULL);
}

wf_op *wf_build_immediate(wf_builder *builder, wf_opcode code, wf_op *a, uint64_t b) {
  return wf_build_binary(builder, code, a, wf_build_constant(builder, a->bits, b));
}

wf_op *wf_build_not(wf_builder *builder, wf_op *predicate) {
  return wf_build_immediate(builder, WF_OP_EQ, predicate, 0);
}

wf_op *wf_build_select(wf_builder *builder, wf_op *condition, wf_op *yes, wf_op *no) {
  if (wf_is_constant(condition)) return condition->number ? yes : no;
  return wf_build_arithmetic(builder, WF_OP_SELECT, yes->bits, condition, yes, no);
}

wf_op *wf_build_resize(wf_builder *builder, wf_op *value, unsigned bits, bool is_signed) {
  if (value->bits == WF_MIN(bits, 64)) return value;
  return wf_build_arithmetic(builder, is_signed ? WF_OP_SEXT : WF_OP_ZEXT, bits, value, NULL, NULL);
}

wf_op *wf_build_opaque(wf_builder *builder, unsigned bits, wf_op *const *values, uint32_t count) {
  wf_op *result = count ? values[0] : wf_build_constant(builder, bits, 0);
  uint32_t i = 1;
  do {
    result = wf_build_arithmetic(builder, WF_OP_OPAQUE, bits, result, i < count ? values[i] : NULL,
                                 i + 1 < count ? values[i + 1] : NULL);
    i += 2;
  } while (i < count);
  return result;
}

wf_op *wf_build_offset(wf_builder *builder, wf_op *pointer, wf_op *offset) {
  if (wf_is_constant(offset) && !offset->number) return pointer;
  wf_op *sum =
      wf_build_binary(builder, WF_OP_ADD, pointer, wf_build_resize(builder, offset, pointer->bits, true));
  if (sum->code == WF_OP_ADD) sum->flags |= WF_POINTER;
  return sum;
}

wf_op *wf_build_generic(wf_builder *builder, wf_op *shared) {
  wf_op *low = wf_build_resize(builder, wf_build_resize(builder, shared, 32, false), 64, false);
  return wf_build_offset(builder, low, wf_build_constant(builder, 64, WF_SHARED_WINDOW));
}

static wf_op *build_move(wf_builder *builder, wf_opcode code, uint32_t flags, wf_op *address, uint64_t bytes,
                         const wf_field *field, wf_op *value) {
  wf_op *op = wf_build_effect(builder, code, code == WF_OP_LOAD && field ? field->bits : 0);
  op->flags |=
      flags | (field && field->is_pointer ? WF_POINTER : 0) | (field && field->is_real ? WF_REAL : 0);
  op->args[WF_ADDRESS] = address;
  op->args[WF_VALUE] = code == WF_OP_STORE ? value : NULL;
  op->number = bytes;
  return code == WF_OP_LOAD ? op : value;
}

void wf_build_access(wf_builder *builder, wf_opcode code, uint32_t flags, wf_op *address, uint64_t bytes,
                     const wf_field *fields, wf_op **values, uint32_t count) {
  if (count == 1 && bytes <= 8) {
    values[0] = build_move(builder, code, flags, address, bytes, fields, values[0]);
    return;
  }
  wf_op *digest = code == WF_OP_STORE ? wf_build_opaque(builder, 64, values, count) : NULL;
  build_move(builder, code, flags | WF_WHOLE, address, bytes, NULL, digest);
  for (uint32_t i = 0; i < count; ++i) {
    wf_op *at = wf_build_offset(builder, address, wf_build_constant(builder, 64, fields[i].offset));
    values[i] = build_move(builder, code, flags | WF_PART, at, (WF_MIN(fields[i].bits, 64) + 7) / 8,
                           &fields[i], values[i]);
  }
}

void wf_build_unknown(wf_builder *builder, const char *text, wf_op *const *operands, uint32_t count,
                      bool may_synchronise) {
  wf_op *reach = wf_build_opaque(builder, 64, operands, count);
  wf_op *op = wf_build_effect(builder, WF_OP_UNKNOWN, 0);
  op->args[WF_ADDRESS] = reach;
  op->text = text;
  if (may_synchronise) op->flags |= WF_MAY_SYNCHRONISE;
}
