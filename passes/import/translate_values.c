// Types, constants and pure expressions.
#include "import/translator.h"

#include "bridge/ir.h"
#include "ir/llvm.h"
#include "support/math.h"

enum { MAX_FIELDS = 1024 };

static bool is_sequence(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind || LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static bool is_struct(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }

static uint64_t member_count(LLVMTypeRef type) {
  if (is_struct(type)) return LLVMCountStructElementTypes(type);
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength2(type) : LLVMGetVectorSize(type);
}

static LLVMTypeRef member_type(LLVMTypeRef type, uint64_t index) {
  return is_struct(type) ? LLVMStructGetTypeAtIndex(type, (unsigned)index) : LLVMGetElementType(type);
}

static uint64_t member_offset(const wf_translator *self, LLVMTypeRef type, uint64_t index) {
  return is_struct(type) ? LLVMOffsetOfElement(self->layout, type, (unsigned)index)
                         : index * LLVMABISizeOfType(self->layout, LLVMGetElementType(type));
}

static void add_fields(wf_translator *self, wf_fields *fields, LLVMTypeRef type, uint64_t offset) {
  if (!LLVMTypeIsSized(type) || !LLVMSizeOfTypeInBits(self->layout, type)) return;
  if (is_struct(type) || is_sequence(type)) {
    for (uint64_t i = 0; i < member_count(type) && fields->count < MAX_FIELDS; ++i)
      add_fields(self, fields, member_type(type, i), offset + member_offset(self, type, i));
    return;
  }
  bool pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
  bool real = !pointer && LLVMGetTypeKind(type) != LLVMIntegerTypeKind;
  uint64_t bits = pointer ? 64 : LLVMSizeOfTypeInBits(self->layout, type);
  // A wide scalar has a field for each 64 bits, the lowest first.
  for (uint64_t done = 0; done < bits && fields->count < MAX_FIELDS; done += 64)
    WF_PUSH(self->arena, *fields,
            (wf_field){offset + done / 8, (unsigned)WF_MIN(bits - done, 64), pointer, real});
}

static bool is_wide(const wf_translator *self, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) type = LLVMGetElementType(type);
  if (is_struct(type) || is_sequence(type) || !LLVMTypeIsSized(type)) return false;
  return LLVMSizeOfTypeInBits(self->layout, type) > 64;
}

const wf_fields *wf_fields_of(wf_translator *self, LLVMTypeRef type) {
  wf_fields *fields = wf_map_find(&self->fields, type);
  if (fields) return fields;
  fields = WF_NEW(self->arena, wf_fields);
  add_fields(self, fields, type, 0);
  wf_map_link(self->arena, &self->fields, type, fields);
  return fields;
}

static const wf_fields *fields_of_value(wf_translator *self, LLVMValueRef value) {
  return wf_fields_of(self, LLVMTypeOf(value));
}

bool wf_has_too_many_fields(wf_translator *self, LLVMValueRef value) {
  return fields_of_value(self, value)->count >= MAX_FIELDS;
}

wf_scalars *wf_define(wf_translator *self, LLVMValueRef value) {
  wf_scalars *scalars = WF_NEW(self->arena, wf_scalars);
  scalars->count = fields_of_value(self, value)->count;
  scalars->at = WF_NEW_ARRAY(self->arena, wf_op *, scalars->count);
  wf_map_link(self->arena, &self->values, value, scalars);
  return scalars;
}

static wf_op *some_constant(wf_translator *self, unsigned bits, uint64_t identity) {
  wf_op *seed = wf_build_constant(&self->builder, 64, identity);
  return wf_build_opaque(&self->builder, bits, &seed, 1);
}

// A program whose behaviour depends on `undef` or `poison` has none that is defined, so they are zero.
static wf_op *constant_field(wf_translator *self, LLVMValueRef value, uint32_t index) {
  unsigned bits = fields_of_value(self, value)->at[index].bits;
  if (LLVMIsUndef(value) || LLVMIsNull(value)) return wf_build_constant(&self->builder, bits, 0);
  if (!index && (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)))
    return wf_build_constant(&self->builder, bits, wf_constant_bits(value));
  // A function's address, or the high bits of a wide constant.
  return some_constant(self, bits, self->builder.program->ops.count);
}

static void translate_constant(wf_translator *self, LLVMValueRef value) {
  if (LLVMIsAConstantExpr(value)) {
    wf_translate_expression(self, value, LLVMGetConstOpcode(value));
    return;
  }
  wf_scalars *result = wf_define(self, value);
  LLVMTypeRef type = LLVMTypeOf(value);
  uint32_t filled = 0;
  if (LLVMIsAGlobalVariable(value)) {
    result->at[filled++] = wf_translate_global(self, value);
  } else if (LLVMIsAConstant(value) && (is_struct(type) || is_sequence(type))) {
    for (uint64_t i = 0; i < member_count(type) && filled < result->count; ++i) {
      const wf_scalars *member = wf_scalars_of(self, LLVMGetAggregateElement(value, (unsigned)i));
      for (uint32_t k = 0; k < member->count && filled < result->count; ++k)
        result->at[filled++] = member->at[k];
    }
  }
  for (; filled < result->count; ++filled) result->at[filled] = constant_field(self, value, filled);
}

const wf_scalars *wf_scalars_of(wf_translator *self, LLVMValueRef value) {
  if (!wf_map_find(&self->values, value)) {
    wf_builder *builder = &self->builder;
    wf_block *block = builder->block;
    builder->block = builder->program->blocks.at[0];
    translate_constant(self, value);
    builder->block = block;
  }
  return wf_map_find(&self->values, value);
}

// A scalar operand of a vector operation serves every element.
static wf_op *element_of(wf_translator *self, LLVMValueRef value, uint32_t index) {
  const wf_scalars *scalars = wf_scalars_of(self, value);
  return scalars->count ? scalars->at[WF_MIN(index, scalars->count - 1)]
                        : wf_build_constant(&self->builder, 64, 0);
}

wf_op *wf_scalar_of(wf_translator *self, LLVMValueRef value) { return element_of(self, value, 0); }

wf_ops wf_operand_scalars(wf_translator *self, LLVMValueRef user, unsigned count) {
  wf_ops all = {0};
  for (unsigned i = 0; i < count; ++i) {
    const wf_scalars *scalars = wf_scalars_of(self, LLVMGetOperand(user, i));
    for (uint32_t k = 0; k < scalars->count; ++k) WF_PUSH(self->arena, all, scalars->at[k]);
  }
  return all;
}

static bool points_to_shared(LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) type = LLVMGetElementType(type);
  unsigned space = LLVMGetTypeKind(type) == LLVMPointerTypeKind ? LLVMGetPointerAddressSpace(type) : 0;
  return space == WF_ADDRSPACE_SHARED || space == WF_ADDRSPACE_CLUSTER;
}

wf_op *wf_address_of(wf_translator *self, LLVMValueRef pointer) {
  wf_op *value = wf_scalar_of(self, pointer);
  return points_to_shared(pointer) ? wf_build_generic(&self->builder, value) : value;
}

static wf_op *translate_gep(wf_translator *self, LLVMValueRef gep, uint32_t element) {
  wf_builder *builder = &self->builder;
  wf_op *address = element_of(self, LLVMGetOperand(gep, 0), element);
  LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
  for (int i = 1; i < LLVMGetNumOperands(gep); ++i) {
    wf_op *index =
        wf_build_resize(builder, element_of(self, LLVMGetOperand(gep, (unsigned)i), element), 64, true);
    bool field = i > 1 && is_struct(type);
    uint64_t length = i > 1 && !field ? member_count(type) : 0;
    uint64_t offset = field ? member_offset(self, type, index->number) : 0;
    if (i > 1) type = member_type(type, index->number);
    wf_op *step = field
                      ? wf_build_constant(builder, 64, offset)
                      : wf_build_immediate(builder, WF_OP_MUL, index, LLVMABISizeOfType(self->layout, type));
    // An array of one element may be a flexible member.
    if (step->code == WF_OP_MUL && length > 1) step->number = length;
    address = wf_build_offset(builder, address, step);
  }
  return address;
}

static wf_op *compare_integers(wf_builder *builder, LLVMIntPredicate predicate, wf_op *a, wf_op *b) {
  switch (predicate) {
  case LLVMIntEQ: return wf_build_binary(builder, WF_OP_EQ, a, b);
  case LLVMIntNE: return wf_build_binary(builder, WF_OP_NE, a, b);
  case LLVMIntULT: return wf_build_binary(builder, WF_OP_ULT, a, b);
  case LLVMIntULE: return wf_build_binary(builder, WF_OP_ULE, a, b);
  case LLVMIntUGT: return wf_build_binary(builder, WF_OP_ULT, b, a);
  case LLVMIntUGE: return wf_build_binary(builder, WF_OP_ULE, b, a);
  case LLVMIntSLT: return wf_build_binary(builder, WF_OP_SLT, a, b);
  case LLVMIntSLE: return wf_build_binary(builder, WF_OP_SLE, a, b);
  case LLVMIntSGT: return wf_build_binary(builder, WF_OP_SLT, b, a);
  default: return wf_build_binary(builder, WF_OP_SLE, b, a);
  }
}

// The model has no NaNs, so the unordered predicates are the ordered ones.
static wf_op *compare_reals(wf_builder *builder, LLVMRealPredicate predicate, wf_op *a, wf_op *b) {
  switch (predicate & LLVMRealORD) {
  case LLVMRealOEQ: return wf_build_binary(builder, WF_OP_FEQ, a, b);
  case LLVMRealONE: return wf_build_not(builder, wf_build_binary(builder, WF_OP_FEQ, a, b));
  case LLVMRealOLT: return wf_build_binary(builder, WF_OP_FLT, a, b);
  case LLVMRealOLE: return wf_build_binary(builder, WF_OP_FLE, a, b);
  case LLVMRealOGT: return wf_build_binary(builder, WF_OP_FLT, b, a);
  case LLVMRealOGE: return wf_build_binary(builder, WF_OP_FLE, b, a);
  default:
    return wf_build_immediate(builder, WF_OP_AND, wf_build_opaque(builder, 1, (wf_op *[]){a, b}, 2), 1);
  }
}

static wf_opcode plain_opcode(LLVMOpcode opcode) {
  switch (opcode) {
  case LLVMAdd: return WF_OP_ADD;
  case LLVMSub: return WF_OP_SUB;
  case LLVMMul: return WF_OP_MUL;
  case LLVMUDiv: return WF_OP_UDIV;
  case LLVMSDiv: return WF_OP_SDIV;
  case LLVMURem: return WF_OP_UREM;
  case LLVMSRem: return WF_OP_SREM;
  case LLVMShl: return WF_OP_SHL;
  case LLVMLShr: return WF_OP_LSHR;
  case LLVMAShr: return WF_OP_ASHR;
  case LLVMAnd: return WF_OP_AND;
  case LLVMOr: return WF_OP_OR;
  case LLVMXor: return WF_OP_XOR;
  case LLVMFAdd: return WF_OP_FADD;
  case LLVMFSub: return WF_OP_FSUB;
  case LLVMFMul: return WF_OP_FMUL;
  case LLVMFDiv: return WF_OP_FDIV;
  case LLVMSelect: return WF_OP_SELECT;
  case LLVMSExt: return WF_OP_SEXT;
  case LLVMSIToFP: return WF_OP_FROM_INT;
  case LLVMFPToSI:
  case LLVMFPToUI: return WF_OP_TO_INT;
  case LLVMFPTrunc:
  case LLVMFPExt: return WF_OP_FRESIZE;
  default: return WF_OP_OPAQUE;
  }
}

// The bits of `value`'s fields that fall in one of `to`. The fields of a vector lie bit against bit.
static wf_op *reinterpret(wf_translator *self, LLVMValueRef value, const wf_fields *to, uint32_t index) {
  wf_builder *builder = &self->builder;
  const wf_fields *from = fields_of_value(self, value);
  const wf_field *field = &to->at[index];
  wf_op *result = NULL;
  int64_t shift = 0;
  for (uint32_t i = 0; i < index; ++i) shift -= to->at[i].bits;
  for (uint32_t i = 0; i < from->count; shift += from->at[i++].bits) {
    if (shift >= field->bits || -shift >= from->at[i].bits) continue;
    wf_op *part = element_of(self, value, i);
    if (shift < 0) part = wf_build_immediate(builder, WF_OP_LSHR, part, (uint64_t)-shift);
    part = wf_build_resize(builder, part, field->bits, false);
    if (shift > 0) part = wf_build_immediate(builder, WF_OP_SHL, part, (uint64_t)shift);
    result = result ? wf_build_binary(builder, WF_OP_OR, result, part) : part;
  }
  return result ? result : wf_build_opaque(builder, field->bits, wf_scalars_of(self, value)->at, from->count);
}

// The index, among the aggregate's fields, of the first field that an extractvalue or insertvalue names.
static uint32_t first_field(wf_translator *self, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(value, 0));
  uint32_t first = 0;
  for (unsigned i = 0; i < LLVMGetNumIndices(value); ++i) {
    unsigned index = LLVMGetIndices(value)[i];
    for (unsigned k = 0; k < index; ++k) first += wf_fields_of(self, member_type(type, k))->count;
    type = member_type(type, index);
  }
  return first;
}

static wf_op *extract_element(wf_translator *self, LLVMValueRef vector, wf_op *index) {
  wf_op *result = element_of(self, vector, 0);
  for (uint32_t i = 1; i < wf_scalars_of(self, vector)->count; ++i)
    result = wf_build_select(&self->builder, wf_build_immediate(&self->builder, WF_OP_EQ, index, i),
                             element_of(self, vector, i), result);
  return result;
}

// Operations that only move fields about. Returns null for the others.
static wf_op *move_field(wf_translator *self, LLVMValueRef value, LLVMOpcode opcode, uint32_t index) {
  LLVMValueRef first = LLVMGetOperand(value, 0),
               second = LLVMGetNumOperands(value) > 1 ? LLVMGetOperand(value, 1) : NULL;
  switch (opcode) {
  case LLVMBitCast: return reinterpret(self, first, fields_of_value(self, value), index);
  case LLVMExtractValue: return element_of(self, first, first_field(self, value) + index);
  case LLVMInsertValue: {
    uint32_t inner = index - first_field(self, value);
    return inner < wf_scalars_of(self, second)->count ? element_of(self, second, inner)
                                                      : element_of(self, first, index);
  }
  case LLVMExtractElement: return extract_element(self, first, wf_scalar_of(self, second));
  case LLVMInsertElement: {
    wf_op *here =
        wf_build_immediate(&self->builder, WF_OP_EQ, wf_scalar_of(self, LLVMGetOperand(value, 2)), index);
    return wf_build_select(&self->builder, here, wf_scalar_of(self, second), element_of(self, first, index));
  }
  case LLVMShuffleVector: {
    uint32_t from = LLVMIsAInstruction(value) ? (uint32_t)LLVMGetMaskValue(value, index) : 0;
    uint32_t count = wf_scalars_of(self, first)->count;
    return from < count ? element_of(self, first, from) : element_of(self, second, from - count);
  }
  default: return NULL;
  }
}

// Of arithmetic on more than 64 bits, only what stays within one field is exact.
static wf_op *translate_wide_field(wf_translator *self, LLVMValueRef value, LLVMOpcode opcode,
                                   uint32_t index) {
  wf_builder *builder = &self->builder;
  unsigned bits = fields_of_value(self, value)->at[index].bits;
  LLVMValueRef first = LLVMGetOperand(value, 0);
  bool is_scalar = !is_sequence(LLVMTypeOf(value)) && !is_sequence(LLVMTypeOf(first));
  bool bitwise = opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor;
  bool carries_up = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul;
  if (bitwise || (is_scalar && carries_up && !index)) {
    wf_op *a = element_of(self, first, index), *b = element_of(self, LLVMGetOperand(value, 1), index);
    return wf_build_binary(builder, plain_opcode(opcode), a, b);
  }
  if (is_scalar && (opcode == LLVMTrunc || opcode == LLVMZExt))
    return index < wf_scalars_of(self, first)->count
               ? wf_build_resize(builder, element_of(self, first, index), bits, false)
               : wf_build_constant(builder, bits, 0);
  wf_ops all = wf_operand_scalars(self, value, (unsigned)LLVMGetNumOperands(value));
  return wf_build_opaque(builder, bits, all.at, all.count);
}

static bool computes_wide(const wf_translator *self, LLVMValueRef value, LLVMOpcode opcode) {
  if (opcode == LLVMBitCast || opcode == LLVMExtractValue || opcode == LLVMInsertValue) return false;
  return is_wide(self, value) || is_wide(self, LLVMGetOperand(value, 0));
}

// `freeze` makes it well defined to depend on a value that may be undefined.
static bool may_be_undefined(LLVMValueRef value) {
  bool chooses = LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
  for (int i = 0; chooses && i < LLVMGetNumOperands(value); ++i)
    if (LLVMIsUndef(LLVMGetOperand(value, (unsigned)i))) return true;
  return LLVMIsUndef(value);
}

static wf_op *translate_field(wf_translator *self, LLVMValueRef value, LLVMOpcode opcode, uint32_t index) {
  wf_builder *builder = &self->builder;
  unsigned bits = fields_of_value(self, value)->at[index].bits;
  if (!LLVMGetNumOperands(value) || (opcode == LLVMFreeze && may_be_undefined(LLVMGetOperand(value, 0))))
    return wf_build(builder, WF_OP_ARBITRARY, bits);
  if (computes_wide(self, value, opcode)) return translate_wide_field(self, value, opcode, index);
  if (opcode == LLVMGetElementPtr) return translate_gep(self, value, index);
  wf_op *moved = move_field(self, value, opcode, index);
  if (moved) return moved;
  wf_op *in[3] = {0};
  for (int i = 0; i < 3 && i < LLVMGetNumOperands(value); ++i)
    in[i] = element_of(self, LLVMGetOperand(value, (unsigned)i), index);
  switch (opcode) {
  case LLVMICmp: return compare_integers(builder, LLVMGetICmpPredicate(value), in[0], in[1]);
  case LLVMFCmp: return compare_reals(builder, LLVMGetFCmpPredicate(value), in[0], in[1]);
  case LLVMFNeg: return wf_build_binary(builder, WF_OP_FSUB, wf_build_constant(builder, bits, 0), in[0]);
  case LLVMAddrSpaceCast:
    if (points_to_shared(value))
      return wf_build_resize(builder, wf_build_resize(builder, in[0], 32, false), 64, false);
    return points_to_shared(LLVMGetOperand(value, 0)) ? wf_build_generic(builder, in[0]) : in[0];
  case LLVMUIToFP:
    return wf_build_arithmetic(builder, WF_OP_FROM_INT, bits, wf_build_resize(builder, in[0], 64, false),
                               NULL, NULL);
  case LLVMTrunc:
  case LLVMZExt:
  case LLVMPtrToInt:
  case LLVMPtrToAddr:
  case LLVMIntToPtr:
  case LLVMFreeze: return wf_build_resize(builder, in[0], bits, false);
  default: return wf_build_arithmetic(builder, plain_opcode(opcode), bits, in[0], in[1], in[2]);
  }
}

void wf_translate_expression(wf_translator *self, LLVMValueRef value, LLVMOpcode opcode) {
  wf_scalars *result = wf_define(self, value);
  for (uint32_t i = 0; i < result->count; ++i) result->at[i] = translate_field(self, value, opcode, i);
}
