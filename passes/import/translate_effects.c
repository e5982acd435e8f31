// Accesses and fences.
#include "import/translator.h"

#include "ir/llvm.h"

static uint32_t ordering_flags(LLVMAtomicOrdering ordering) {
  switch (ordering) {
  case LLVMAtomicOrderingNotAtomic: return 0;
  case LLVMAtomicOrderingUnordered:
  case LLVMAtomicOrderingMonotonic: return WF_STRONG;
  case LLVMAtomicOrderingAcquire: return WF_STRONG | WF_ACQUIRE;
  case LLVMAtomicOrderingRelease: return WF_STRONG | WF_RELEASE;
  default: return WF_STRONG | WF_ACQUIRE | WF_RELEASE;
  }
}

static bool has_scope(LLVMValueRef atomic, const char *name) {
  return LLVMGetAtomicSyncScopeID(atomic) ==
         LLVMGetSyncScopeID(LLVMGetValueContext(atomic), name, strlen(name));
}

static wf_memory_scope reach_of(LLVMValueRef atomic) {
  if (has_scope(atomic, "block")) return WF_REACH_BLOCK;
  return has_scope(atomic, "cluster") ? WF_REACH_CLUSTER : WF_REACH_DEVICE;
}

static void translate_access(wf_translator *self, LLVMValueRef access, wf_opcode code) {
  bool stores = code == WF_OP_STORE;
  LLVMValueRef value = stores ? LLVMGetOperand(access, 0) : access;
  const wf_fields *fields = wf_fields_of(self, LLVMTypeOf(value));
  wf_op *address = wf_address_of(self, LLVMGetOperand(access, stores));
  wf_op **values = stores ? wf_scalars_of(self, value)->at : wf_define(self, value)->at;
  uint32_t flags = ordering_flags(LLVMGetOrdering(access)) | (LLVMGetVolatile(access) ? WF_VOLATILE : 0);
  LLVMValueRef original = wf_tagged_instruction(self->builder.program->workshop, self->builder.tag);
  if (original && wf_is_invariant_load(original)) flags |= WF_NON_COHERENT;
  if (fields->count)
    wf_build_access(&self->builder, code, flags, address,
                    LLVMStoreSizeOfType(self->layout, LLVMTypeOf(value)), fields->at, values, fields->count);
  if (fields->count && flags & WF_STRONG) WF_LAST(self->builder.block->ops)->reach = reach_of(access);
}

static wf_opcode combining_opcode(LLVMValueRef atomic) {
  if (LLVMIsAAtomicCmpXchgInst(atomic)) return WF_OP_EQ;
  switch (LLVMGetAtomicRMWBinOp(atomic)) {
  case LLVMAtomicRMWBinOpXchg: return WF_OP_STORE;
  case LLVMAtomicRMWBinOpAdd: return WF_OP_ADD;
  case LLVMAtomicRMWBinOpSub: return WF_OP_SUB;
  case LLVMAtomicRMWBinOpAnd: return WF_OP_AND;
  case LLVMAtomicRMWBinOpOr: return WF_OP_OR;
  case LLVMAtomicRMWBinOpXor: return WF_OP_XOR;
  case LLVMAtomicRMWBinOpMax: return WF_OP_SMAX;
  case LLVMAtomicRMWBinOpMin: return WF_OP_SMIN;
  case LLVMAtomicRMWBinOpUMax: return WF_OP_UMAX;
  case LLVMAtomicRMWBinOpUMin: return WF_OP_UMIN;
  case LLVMAtomicRMWBinOpFAdd: return WF_OP_FADD;
  case LLVMAtomicRMWBinOpUIncWrap: return WF_OP_ULT;
  default: return WF_OP_OPAQUE;
  }
}

// LLVM 22 emits a read-modify-write that PTX has as a relaxed `atom` with no fence, whatever its ordering.
// The others become loops round a compare-and-swap, which keeps it.
static bool keeps_ordering(LLVMValueRef atomic) {
  if (LLVMIsAAtomicCmpXchgInst(atomic)) return true;
  LLVMTypeRef type = LLVMTypeOf(atomic);
  if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) < 32) return true;
  return combining_opcode(atomic) == WF_OP_OPAQUE &&
         LLVMGetAtomicRMWBinOp(atomic) != LLVMAtomicRMWBinOpUDecWrap;
}

static void translate_atomic(wf_translator *self, LLVMValueRef atomic) {
  bool swaps = LLVMIsAAtomicCmpXchgInst(atomic) != NULL;
  LLVMValueRef operand = LLVMGetOperand(atomic, swaps ? 2 : 1);
  LLVMAtomicOrdering ordering = swaps ? LLVMGetCmpXchgSuccessOrdering(atomic) : LLVMGetOrdering(atomic);
  wf_op *address = wf_address_of(self, LLVMGetOperand(atomic, 0)), *value = wf_scalar_of(self, operand);
  wf_op *expected = swaps ? wf_scalar_of(self, LLVMGetOperand(atomic, 1)) : NULL;
  wf_op *op = wf_build_effect(&self->builder, WF_OP_ATOMIC, value->bits);
  op->args[WF_ADDRESS] = address;
  op->args[WF_VALUE] = value;
  op->args[WF_MASK] = expected;
  op->variant = (uint16_t)combining_opcode(atomic);
  op->reach = reach_of(atomic);
  op->number = LLVMStoreSizeOfType(self->layout, LLVMTypeOf(operand));
  op->flags |= keeps_ordering(atomic) ? ordering_flags(ordering) : WF_STRONG;
  wf_scalars *result = wf_define(self, atomic);
  const wf_fields *fields = wf_fields_of(self, LLVMTypeOf(atomic));
  result->at[0] = op;
  if (swaps && result->count == 2) {
    result->at[1] = wf_build_binary(&self->builder, WF_OP_EQ, op, expected);
    return;
  }
  for (uint32_t i = 1; i < result->count; ++i)
    result->at[i] = wf_build(&self->builder, WF_OP_ARBITRARY, fields->at[i].bits);
}

static void translate_fence(wf_translator *self, LLVMValueRef fence) {
  if (LLVMIsAtomicSingleThread(fence)) return;
  wf_op *op = wf_build_effect(&self->builder, WF_OP_FENCE, 0);
  op->variant = WF_FENCE_MEMORY;
  op->reach = reach_of(fence);
  op->number = has_scope(fence, "block") ? WF_FENCE_IN_BLOCK : WF_FENCE_BEYOND_BLOCK;
  if (LLVMGetOrdering(fence) == LLVMAtomicOrderingAcquire) op->flags |= WF_ACQUIRE;
}

static void translate_unknown(wf_translator *self, LLVMValueRef instruction, const char *text) {
  bool calls = LLVMIsACallInst(instruction) != NULL;
  wf_ops inputs = wf_operand_scalars(self, instruction, (unsigned)LLVMGetNumOperands(instruction) - calls);
  wf_build_unknown(&self->builder, text, inputs.at, inputs.count, calls);
  const wf_scalars *result = wf_define(self, instruction);
  const wf_fields *fields = wf_fields_of(self, LLVMTypeOf(instruction));
  for (uint32_t i = 0; i < result->count; ++i)
    result->at[i] = wf_build(&self->builder, WF_OP_ARBITRARY, fields->at[i].bits);
}

static bool handles_huge_value(wf_translator *self, LLVMValueRef instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); ++i)
    if (wf_has_too_many_fields(self, LLVMGetOperand(instruction, (unsigned)i))) return true;
  return wf_has_too_many_fields(self, instruction);
}

void wf_translate_instruction(wf_translator *self, LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if (handles_huge_value(self, instruction)) {
    translate_unknown(self, instruction, "a value with over a thousand members");
    return;
  }
  switch (opcode) {
  case LLVMAlloca: wf_translate_alloca(self, instruction); break;
  case LLVMLoad:
    if (!wf_translate_argument_load(self, instruction)) translate_access(self, instruction, WF_OP_LOAD);
    break;
  case LLVMStore: translate_access(self, instruction, WF_OP_STORE); break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: translate_atomic(self, instruction); break;
  case LLVMFence: translate_fence(self, instruction); break;
  case LLVMCall: wf_translate_call(self, instruction); break;
  case LLVMVAArg: translate_unknown(self, instruction, "va_arg"); break;
  default: wf_translate_expression(self, instruction, opcode);
  }
}
