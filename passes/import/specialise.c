#include "import/specialise.h"

#include "ir/llvm.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

static bool calls(LLVMValueRef value, const char *prefix) {
  LLVMValueRef callee = wf_callee_of(value);
  return callee && wf_starts_with(wf_name_of(callee), prefix);
}

// The address space of the object behind a pointer, or zero.
static unsigned space_behind(LLVMValueRef pointer) {
  while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
         LLVMIsAConstantExpr(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  if (LLVMIsAGlobalVariable(pointer)) return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
  for (unsigned i = 0; LLVMIsAArgument(pointer) && i < LLVMCountParams(LLVMGetParamParent(pointer)); ++i)
    if (LLVMGetParam(LLVMGetParamParent(pointer), i) == pointer &&
        !LLVMGetEnumAttributeAtIndex(LLVMGetParamParent(pointer), i + 1, wf_attribute_kind("byval")))
      return WF_ADDRSPACE_GLOBAL;
  return 0;
}

bool wf_fold_space_tests(LLVMValueRef copy) {
  bool changed = false;
  WF_EACH_BLOCK (block, copy)
    WF_EACH_INSTRUCTION (test, block) {
      unsigned space = calls(test, "llvm.nvvm.isspacep.") ? space_behind(LLVMGetOperand(test, 0)) : 0;
      if (space != WF_ADDRSPACE_SHARED && space != WF_ADDRSPACE_GLOBAL) continue;
      bool holds = calls(test, space == WF_ADDRSPACE_SHARED ? "llvm.nvvm.isspacep.shared"
                                                            : "llvm.nvvm.isspacep.global");
      LLVMReplaceAllUsesWith(test, LLVMConstInt(LLVMTypeOf(test), holds, false));
      changed = true;
    }
  return changed;
}

static bool is_stored_through(LLVMValueRef pointer) {
  for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer) return true;
    if (LLVMIsAMemIntrinsic(user) && LLVMGetOperand(user, 0) == pointer) return true;
    if ((LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user)) && is_stored_through(user))
      return true;
  }
  return false;
}

static bool copy_if_assigned(LLVMValueRef kernel, unsigned index) {
  LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(kernel, index + 1, wf_attribute_kind("byval"));
  LLVMValueRef argument = LLVMGetParam(kernel, index);
  if (!by_value || !is_stored_through(argument)) return false;
  LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
  LLVMContextRef context = LLVMGetTypeContext(type);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMValueRef local = LLVMBuildAlloca(builder, type, "");
  LLVMReplaceAllUsesWith(argument, LLVMBuildPointerCast(builder, local, LLVMTypeOf(argument), ""));
  uint64_t bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel)), type);
  LLVMBuildMemCpy(builder, local, 1, argument, 1,
                  LLVMConstInt(LLVMInt64TypeInContext(context), bytes, false));
  LLVMDisposeBuilder(builder);
  return true;
}

bool wf_copy_assigned_arguments(LLVMValueRef copy) {
  bool changed = false;
  for (unsigned i = 0; i < LLVMCountParams(copy); ++i) changed |= copy_if_assigned(copy, i);
  return changed;
}
