#include "rewrite/attributes.h"

#include "ir/llvm.h"

#include <llvm-c/DebugInfo.h>

void wf_declare_synchronising(const wf_origin *site) {
  static const char *const FALSE_NOW[] = {"nosync", "memory", "speculatable", "willreturn"};
  for (uint32_t i = 0; i < site->count; ++i) {
    LLVMValueRef function = wf_function_of(site->at[i]), call = i ? site->at[i] : NULL;
    LLVMAttributeRef convergent =
        LLVMCreateEnumAttribute(LLVMGetValueContext(function), wf_attribute_kind("convergent"), 0);
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, convergent);
    if (call) LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, convergent);
    for (unsigned k = 0; k < WF_COUNT_OF(FALSE_NOW); ++k) {
      LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, wf_attribute_kind(FALSE_NOW[k]));
      if (call)
        LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, wf_attribute_kind(FALSE_NOW[k]));
    }
  }
}

static LLVMValueRef asm_of(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
}

// Asm that neither is volatile nor clobbers memory is taken to be a pure function.
static bool is_pure_asm(LLVMValueRef instruction) {
  LLVMValueRef code = asm_of(instruction);
  size_t length = 0;
  return code && !LLVMGetInlineAsmHasSideEffects(code) &&
         !strstr(LLVMGetInlineAsmConstraintString(code, &length), "{memory}");
}

bool wf_has_promises(const wf_origin *origin) {
  WF_EACH (instruction, *origin)
    for (unsigned i = 1; i <= LLVMCountParams(wf_function_of(*instruction)); ++i)
      if (LLVMGetEnumAttributeAtIndex(wf_function_of(*instruction), i, wf_attribute_kind("noalias")))
        return true;
  return origin->count && is_pure_asm(origin->at[0]);
}

static void make_volatile(LLVMValueRef call, const char *text, size_t length) {
  LLVMValueRef code = asm_of(call);
  size_t constraints_length = 0;
  const char *constraints = LLVMGetInlineAsmConstraintString(code, &constraints_length);
  LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1,
                 LLVMGetInlineAsm(LLVMGetInlineAsmFunctionType(code), text, length, constraints,
                                  constraints_length, true, false, LLVMGetInlineAsmDialect(code), false));
  LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, wf_attribute_kind("memory"));
}

void wf_declare_shared(const wf_origin *site, LLVMValueRef argument) {
  unsigned noalias = wf_attribute_kind("noalias");
  for (uint32_t i = 0; i < site->count; ++i) {
    LLVMValueRef function = wf_function_of(site->at[i]);
    bool is_kernel = i + 1 == site->count;
    for (unsigned k = 0; k < LLVMCountParams(function); ++k) {
      if (is_kernel && LLVMGetParam(function, k) != argument) continue;
      LLVMRemoveEnumAttributeAtIndex(function, k + 1, noalias);
      if (!is_kernel) LLVMRemoveCallSiteEnumAttribute(site->at[i + 1], k + 1, noalias);
    }
  }
  if (!site->count || !is_pure_asm(site->at[0])) return;
  size_t length = 0;
  const char *text = LLVMGetInlineAsmAsmString(asm_of(site->at[0]), &length);
  make_volatile(site->at[0], text, length);
}

// llvm.nvvm.ldu.global(pointer, alignment)
static void replace_uniform_load(LLVMValueRef call) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(call));
  LLVMPositionBuilderBefore(builder, call);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));
  LLVMValueRef load = LLVMBuildLoad2(builder, LLVMTypeOf(call), LLVMGetOperand(call, 0), "");
  LLVMDisposeBuilder(builder);
  LLVMReplaceAllUsesWith(call, load);
  LLVMInstructionEraseFromParent(call);
}

void wf_make_coherent(wf_arena *arena, LLVMValueRef load) {
  if (wf_callee_of(load) && wf_starts_with(wf_name_of(wf_callee_of(load)), "llvm.nvvm.ldu.")) {
    replace_uniform_load(load);
    return;
  }
  if (LLVMIsALoadInst(load)) LLVMSetMetadata(load, wf_invariant_kind(load), NULL);
  if (!asm_of(load)) return;
  size_t length = 0;
  const char *original = LLVMGetInlineAsmAsmString(asm_of(load), &length);
  char *text = wf_copy_string(arena, original, length);
  for (char *at = strstr(text, ".nc."); at; at = strstr(at, ".nc.")) memmove(at, at + 3, strlen(at + 3) + 1);
  for (char *at = strstr(text, "ldu."); at; at = strstr(at, "ldu."))
    memmove(at + 2, at + 3, strlen(at + 3) + 1);
  make_volatile(load, text, strlen(text));
}
