#include "rewrite/oversize.h"

#include "bridge/diagnostics.h"
#include "ir/llvm.h"
#include "ir/outcome.h"
#include "pack/call_graph.h"
#include "pack/capacity.h"

#include <llvm-c/Target.h>

static const char ATTRIBUTE[] = "warpfence-oversize";

void wf_attach_oversize(LLVMValueRef kernel, const char *explanation) {
  LLVMAddTargetDependentFunctionAttr(kernel, ATTRIBUTE, explanation);
}

static uint64_t static_bytes(wf_arena *arena, LLVMValueRef kernel) {
  const wf_reach reach = wf_reach_of(arena, kernel);
  uint64_t bytes = 0;
  WF_EACH (variable, reach.variables)
    bytes += LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel)),
                               LLVMGlobalGetValueType(*variable));
  return bytes;
}

bool wf_explain_oversize(LLVMModuleRef module) {
  bool changed = false;
  for (LLVMValueRef kernel = LLVMGetFirstFunction(module); kernel; kernel = LLVMGetNextFunction(kernel)) {
    const char *explanation = wf_string_attribute(kernel, ATTRIBUTE);
    if (!explanation) continue;
    wf_arena arena = {0};
    if (static_bytes(&arena, kernel) > wf_capacity_of(kernel).static_bytes)
      wf_diagnose(kernel, NULL, WF_SEVERITY_ERROR, wf_rule_name(WF_RULE_LAYOUT),
                  wf_format(&arena, "warpfence: %s", explanation));
    wf_arena_free(&arena);
    LLVMRemoveStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, ATTRIBUTE, sizeof ATTRIBUTE - 1);
    changed = true;
  }
  return changed;
}
