// The passes, in order.
#include "pipeline.h"

#include "layout/launches.h"
#include "model/outcome.h"
#include "report/folder.h"
#include "report/remarks.h"

#include <llvm-c/Core.h>

static bool is_kernel(LLVMValueRef function) {
  return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv && !LLVMIsDeclaration(function);
}

bool wf_run_pipeline(LLVMModuleRef module, const wf_options *options) {
  if (options->mode == WF_MODE_OFF) return false;
  if (strncmp(LLVMGetTarget(module), "nvptx", 5) != 0) return wf_guard_launches(module, options);
  wf_arena arena = {0};
  wf_outcomes outcomes = {0};
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function))
    if (is_kernel(function)) WF_PUSH(&arena, outcomes, (wf_outcome){.kernel = function});
  WF_EACH (outcome, outcomes) wf_emit_remarks(&arena, outcome);
  wf_write_reports(&arena, module, options, &outcomes);
  wf_arena_free(&arena);
  return false;
}
