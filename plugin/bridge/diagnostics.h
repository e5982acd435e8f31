// LLVM's diagnostics and output streams, for C.
#ifndef WF_BRIDGE_DIAGNOSTICS_H
#define WF_BRIDGE_DIAGNOSTICS_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

typedef enum wf_severity {
  WF_SEVERITY_REMARK,
  WF_SEVERITY_MISSED,
  WF_SEVERITY_UNPROVED, // an analysis remark, which -Rpass-analysis=warpfence does not show
  WF_SEVERITY_WARNING,
  WF_SEVERITY_ERROR,
} wf_severity;

// `function` must have a body. `location` is a DILocation or null. `name` must be a static string.
void wf_diagnose(LLVMValueRef function, LLVMMetadataRef location, wf_severity severity, const char *name,
                 const char *text);
// The same for the optimisation record alone, if one is kept. It shows nothing, and records no error.
void wf_record_diagnostic(LLVMValueRef function, LLVMMetadataRef location, wf_severity severity,
                          const char *name, const char *text);
// Whether wf_diagnose would show a remark of this severity.
bool wf_shows_remarks(LLVMValueRef function, wf_severity severity);
// An error that belongs to no function.
void wf_diagnose_module_error(LLVMModuleRef module, const char *text);
// Writes to the stream that LLVM's printing passes use.
void wf_print(const char *text);

LLVM_C_EXTERN_C_END

#endif
