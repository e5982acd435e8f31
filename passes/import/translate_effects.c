// Accesses, fences and calls.
#include "import/annotations.h"
#include "import/translator.h"

#include "import/ptx/arithmetic.h"
#include "import/ptx/inline_ptx.h"
#include "import/ptx/operations.h"
#include "import/ptx/special_registers.h"
#include "import/source.h"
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

// Clang marks CUDA's relaxed atomics seq_cst, and the backend emits them with no fence, so the ordering of a
// read-modify-write counts only where it was chosen.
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
  op->number = LLVMStoreSizeOfType(self->layout, LLVMTypeOf(operand));
  op->flags |=
      !swaps && ordering == LLVMAtomicOrderingSequentiallyConsistent ? WF_STRONG : ordering_flags(ordering);
  wf_scalars *result = wf_define(self, atomic);
  for (uint32_t i = 0; i < result->count; ++i) result->at[i] = op;
  if (swaps) result->at[result->count - 1] = wf_build_binary(&self->builder, WF_OP_EQ, op, expected);
}

static wf_ops argument_scalars(wf_translator *self, LLVMValueRef call) {
  wf_ops all = {0};
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); ++i)
    WF_PUSH(self->arena, all, wf_scalar_of(self, LLVMGetOperand(call, i)));
  return all;
}

static void translate_asm(wf_translator *self, LLVMValueRef call, const wf_scalars *result) {
  LLVMValueRef code = LLVMGetCalledValue(call);
  wf_ops inputs = argument_scalars(self, call);
  wf_asm_block block = {
      .inputs = inputs.at, .input_count = inputs.count, .outputs = result->at, .output_count = result->count};
  block.text = LLVMGetInlineAsmAsmString(code, &block.text_length);
  block.constraints = LLVMGetInlineAsmConstraintString(code, &block.constraints_length);
  wf_lower_inline_ptx(&self->builder, &block);
}

static wf_operand intrinsic_operand(wf_translator *self, LLVMValueRef value) {
  wf_operand operand = {WF_NEW(self->arena, wf_op *), 1,
                        LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind};
  operand.values[0] = wf_address_of(self, value);
  return operand;
}

static void translate_mark(wf_translator *self, LLVMValueRef call) {
  const char *text = wf_constant_string(LLVMGetOperand(call, 1));
  bool scratch = strcmp(text, "warpfence.scratch") == 0;
  if (!scratch && strcmp(text, "warpfence.accept_race") != 0) return;
  wf_op *address = wf_scalar_of(self, LLVMGetOperand(call, 0)), *op = wf_build(&self->builder, WF_OP_MARK, 0);
  op->args[WF_ADDRESS] = address;
  op->variant = scratch ? WF_MARK_SCRATCH : WF_MARK_ACCEPT;
}

// An intrinsic that is in no table can only compute, unless it takes a pointer.
static void translate_other_intrinsic(wf_translator *self, const wf_instruction *instruction,
                                      const char *name) {
  wf_ops all = wf_all_operands(self->arena, instruction);
  bool takes_pointer = false;
  WF_EACH (operand, instruction->operands) takes_pointer |= operand->is_address;
  if (takes_pointer)
    wf_build_unknown(&self->builder, wf_format(self->arena, "the intrinsic '%s'", name), all.at, all.count,
                     false);
  for (uint32_t i = 0; !takes_pointer && i < instruction->result_count; ++i)
    instruction->results[i] = wf_build_opaque(&self->builder, 64, all.at, all.count);
}

static void translate_intrinsic(wf_translator *self, LLVMValueRef call, const char *name,
                                const wf_scalars *result) {
  static const char REGISTER[] = "llvm.nvvm.read.ptx.sreg.";
  wf_builder *builder = &self->builder;
  if (wf_starts_with(name, REGISTER)) {
    result->at[0] =
        wf_lower_special_register(builder, wf_instruction_name(self->arena, name + strlen(REGISTER)));
    return;
  }
  const char *words = name + strlen(wf_starts_with(name, "llvm.nvvm.") ? "llvm.nvvm." : "llvm.");
  const wf_fields *fields = wf_fields_of(self, LLVMTypeOf(call));
  wf_instruction instruction = {.name = wf_instruction_name(self->arena, words),
                                .is_intrinsic = true,
                                .results = result->at,
                                .result_count = result->count,
                                .result_bits = fields->count ? fields->at[0].bits : 0};
  if (wf_name_matches(instruction.name, "annotation")) translate_mark(self, call);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); ++i)
    WF_PUSH(self->arena, instruction.operands, intrinsic_operand(self, LLVMGetOperand(call, i)));
  const wf_operation *row = wf_find_operation(instruction.name);
  if (!(row ? wf_lower_operation(builder, &instruction, row) : wf_lower_arithmetic(builder, &instruction)))
    translate_other_intrinsic(self, &instruction, name);
  if (row && LLVMIsAMemIntrinsic(call) && LLVMConstIntGetZExtValue(LLVMGetOperand(call, 3)))
    WF_LAST(builder->block->ops)->flags |= WF_VOLATILE;
}

// PTX's system calls, and the query that the backend folds.
static bool is_system_call(const char *name) {
  static const char *const NAMES[] = {"vprintf", "malloc", "free", "__assertfail", "__nvvm_reflect"};
  for (unsigned i = 0; i < WF_COUNT_OF(NAMES); ++i)
    if (strcmp(name, NAMES[i]) == 0) return true;
  return false;
}

static bool only_computes(LLVMValueRef function) {
  WF_EACH_BLOCK (block, function)
    WF_EACH_INSTRUCTION (instruction, block)
      if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) ||
          LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
          (LLVMIsACallInst(instruction) && wf_callee_of(instruction) != function))
        return false;
  return !LLVMIsDeclaration(function);
}

static void translate_opaque_call(wf_translator *self, LLVMValueRef call, const wf_scalars *result) {
  LLVMValueRef callee = wf_callee_of(call);
  wf_ops inputs = argument_scalars(self, call);
  if (callee && is_system_call(wf_name_of(callee))) {
    if (result->count && LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMPointerTypeKind)
      result->at[0] = wf_build_constant(&self->builder, 32, 0);
    return;
  }
  if (callee && only_computes(callee)) {
    for (uint32_t i = 0; i < result->count; ++i)
      result->at[i] = wf_build_opaque(&self->builder, 64, inputs.at, inputs.count);
    return;
  }
  const char *text = "an indirect call";
  if (callee) {
    bool external = LLVMIsDeclaration(wf_original_global(self->builder.program->workshop, callee));
    text =
        wf_format(self->arena,
                  external ? "the call to '%s', which is defined elsewhere," : "the recursive call to '%s'",
                  wf_readable_name(self->arena, callee));
  }
  wf_build_unknown(&self->builder, text, inputs.at, inputs.count, true);
}

static void translate_call(wf_translator *self, LLVMValueRef call) {
  wf_scalars *result = wf_define(self, call);
  LLVMValueRef callee = wf_callee_of(call);
  if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
    translate_asm(self, call, result);
  else if (callee && LLVMGetIntrinsicID(callee))
    translate_intrinsic(self, call, wf_name_of(callee), result);
  else
    translate_opaque_call(self, call, result);
  const wf_fields *fields = wf_fields_of(self, LLVMTypeOf(call));
  for (uint32_t i = 0; i < result->count; ++i)
    result->at[i] = result->at[i] ? wf_build_resize(&self->builder, result->at[i], fields->at[i].bits, false)
                                  : wf_build(&self->builder, WF_OP_ARBITRARY, fields->at[i].bits);
}

void wf_translate_instruction(wf_translator *self, LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  switch (opcode) {
  case LLVMAlloca: wf_translate_alloca(self, instruction); break;
  case LLVMLoad:
    if (!wf_translate_argument_load(self, instruction)) translate_access(self, instruction, WF_OP_LOAD);
    break;
  case LLVMStore: translate_access(self, instruction, WF_OP_STORE); break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: translate_atomic(self, instruction); break;
  case LLVMFence: wf_build_effect(&self->builder, WF_OP_FENCE, 0)->variant = WF_FENCE_MEMORY; break;
  case LLVMCall: translate_call(self, instruction); break;
  default: wf_translate_expression(self, instruction, opcode);
  }
}
