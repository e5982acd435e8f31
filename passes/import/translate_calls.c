// Inline asm, intrinsics, and the calls that could not be inlined.
#include "import/annotations.h"
#include "import/translator.h"

#include "import/ptx/arithmetic.h"
#include "import/ptx/inline_ptx.h"
#include "import/ptx/operations.h"
#include "import/ptx/special_registers.h"
#include "import/source.h"
#include "ir/llvm.h"

bool wf_maps_ranks(LLVMValueRef copy) {
  WF_EACH_BLOCK (block, copy)
    WF_EACH_INSTRUCTION (instruction, block) {
      LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMGetCalledValue(instruction) : NULL;
      size_t length = 0;
      if (!callee) continue;
      if (LLVMIsAInlineAsm(callee) ? strstr(LLVMGetInlineAsmAsmString(callee, &length), "mapa") != NULL
                                   : wf_starts_with(wf_name_of(callee), "llvm.nvvm.mapa"))
        return true;
    }
  return false;
}

static wf_ops argument_scalars(wf_translator *self, LLVMValueRef call) {
  return wf_operand_scalars(self, call, LLVMGetNumArgOperands(call));
}

// A short vector shares one register. A 128-bit register holds only its low half.
static wf_op *register_holding(wf_translator *self, LLVMValueRef value) {
  const wf_scalars *scalars = wf_scalars_of(self, value);
  if (scalars->count < 2 || scalars->at[0]->bits == 64) return wf_scalar_of(self, value);
  return wf_build_opaque(&self->builder, scalars->count * scalars->at[0]->bits, scalars->at, scalars->count);
}

// Of an output with several fields, only the low half of a 128-bit one is known.
static void take_outputs(wf_translator *self, const wf_asm_block *block, LLVMTypeRef type,
                         const wf_scalars *result) {
  bool several = LLVMGetTypeKind(type) == LLVMStructTypeKind;
  for (uint32_t i = 0, field = 0; i < block->output_count; ++i) {
    const wf_fields *fields = wf_fields_of(self, several ? LLVMStructGetTypeAtIndex(type, i) : type);
    if (fields->count == 1 || (fields->count && fields->at[0].bits == 64))
      result->at[field] = block->outputs[i];
    field += fields->count;
  }
}

static void translate_asm(wf_translator *self, LLVMValueRef call, const wf_scalars *result) {
  LLVMValueRef code = LLVMGetCalledValue(call);
  LLVMTypeRef type = LLVMTypeOf(call);
  wf_ops inputs = {0};
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); ++i)
    WF_PUSH(self->arena, inputs, register_holding(self, LLVMGetOperand(call, i)));
  wf_asm_block block = {.inputs = inputs.at, .input_count = inputs.count, .output_count = result->count != 0};
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind) block.output_count = LLVMCountStructElementTypes(type);
  block.outputs = WF_NEW_ARRAY(self->arena, wf_op *, block.output_count);
  block.text = LLVMGetInlineAsmAsmString(code, &block.text_length);
  block.constraints = LLVMGetInlineAsmConstraintString(code, &block.constraints_length);
  wf_lower_inline_ptx(&self->builder, &block);
  take_outputs(self, &block, type, result);
}

static wf_operand intrinsic_operand(wf_translator *self, LLVMValueRef value) {
  const wf_scalars *scalars = wf_scalars_of(self, value);
  if (scalars->count > 1) return (wf_operand){scalars->at, scalars->count, false};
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

static LLVMAttributeRef attribute_of(LLVMValueRef function, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, wf_attribute_kind(name));
}

// A convergent intrinsic may depend on other lanes. `is.constant` is so only to keep it from being copied.
static bool is_pure(LLVMValueRef intrinsic) {
  LLVMAttributeRef memory = attribute_of(intrinsic, "memory");
  if (!memory || LLVMGetEnumAttributeValue(memory)) return false;
  return !attribute_of(intrinsic, "convergent") || wf_starts_with(wf_name_of(intrinsic), "llvm.is.constant.");
}

static void translate_unknown_intrinsic(wf_translator *self, LLVMValueRef intrinsic,
                                        const wf_instruction *instruction) {
  wf_ops all = wf_all_operands(self->arena, instruction);
  wf_build_unknown(&self->builder, wf_format(self->arena, "the intrinsic '%s'", wf_name_of(intrinsic)),
                   all.at, all.count,
                   attribute_of(intrinsic, "convergent") || !attribute_of(intrinsic, "nosync"));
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
                                .is_pure = is_pure(wf_callee_of(call)),
                                .is_real = fields->count && fields->at[0].is_real,
                                .results = result->at,
                                .result_count = result->count,
                                .result_bits = fields->count ? fields->at[0].bits : 0};
  if (wf_name_matches(instruction.name, "annotation")) translate_mark(self, call);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); ++i)
    WF_PUSH(self->arena, instruction.operands, intrinsic_operand(self, LLVMGetOperand(call, i)));
  const wf_operation *row = wf_find_operation(instruction.name);
  if (!(row ? wf_lower_operation(builder, &instruction, row) : wf_lower_arithmetic(builder, &instruction)))
    translate_unknown_intrinsic(self, wf_callee_of(call), &instruction);
  if (row && LLVMIsAMemIntrinsic(call) && LLVMConstIntGetZExtValue(LLVMGetOperand(call, 3)))
    WF_LAST(builder->block->ops)->flags |= WF_VOLATILE;
}

// The answer that the backend will give to __nvvm_reflect.
static uint64_t reflect(const wf_translator *self, LLVMValueRef call) {
  static const char FLUSHES[] = "nvvm-reflect-ftz";
  const wf_program *program = self->builder.program;
  const char *question = LLVMGetNumArgOperands(call) ? wf_constant_string(LLVMGetOperand(call, 0)) : "";
  if (strcmp(question, "__CUDA_ARCH") == 0) return 10ULL * program->annotations.architecture;
  LLVMMetadataRef flag = LLVMGetModuleFlag(LLVMGetGlobalParent(program->kernel), FLUSHES, sizeof FLUSHES - 1);
  if (!flag || strcmp(question, "__CUDA_FTZ") != 0) return 0;
  return !LLVMIsNull(LLVMGetOperand(LLVMMetadataAsValue(LLVMGetValueContext(call), flag), 0));
}

static bool is_reflection(const char *name) {
  return strcmp(name, "__nvvm_reflect") == 0 || strcmp(name, "llvm.nvvm.reflect") == 0;
}

// PTX's system calls, whose results may be anything.
static bool is_system_call(const char *name) {
  static const char *const NAMES[] = {"vprintf", "malloc", "free", "__assertfail"};
  for (unsigned i = 0; i < WF_COUNT_OF(NAMES); ++i)
    if (strcmp(name, NAMES[i]) == 0) return true;
  return false;
}

static bool only_computes(LLVMValueRef function) {
  WF_EACH_BLOCK (block, function)
    WF_EACH_INSTRUCTION (instruction, block)
      if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) ||
          LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
          LLVMIsAFenceInst(instruction) ||
          (LLVMIsACallInst(instruction) && wf_callee_of(instruction) != function))
        return false;
  return !LLVMIsDeclaration(function);
}

static void translate_opaque_call(wf_translator *self, LLVMValueRef call, const wf_scalars *result) {
  LLVMValueRef callee = wf_callee_of(call);
  wf_ops inputs = argument_scalars(self, call);
  if (callee && is_system_call(wf_name_of(callee))) return;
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

void wf_translate_call(wf_translator *self, LLVMValueRef call) {
  wf_scalars *result = wf_define(self, call);
  LLVMValueRef callee = wf_callee_of(call);
  if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
    translate_asm(self, call, result);
  else if (callee && result->count && is_reflection(wf_name_of(callee)))
    result->at[0] = wf_build_constant(&self->builder, 32, reflect(self, call));
  else if (callee && LLVMGetIntrinsicID(callee))
    translate_intrinsic(self, call, wf_name_of(callee), result);
  else
    translate_opaque_call(self, call, result);
  const wf_fields *fields = wf_fields_of(self, LLVMTypeOf(call));
  for (uint32_t i = 0; i < result->count; ++i)
    result->at[i] = result->at[i] ? wf_build_resize(&self->builder, result->at[i], fields->at[i].bits, false)
                                  : wf_build(&self->builder, WF_OP_ARBITRARY, fields->at[i].bits);
}
