#include "bridge/diagnostics.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace {

constexpr const char *PassName = "warpfence";

template <class Diagnostic>
void emit(const Function &F, const DiagnosticLocation &Where, const char *Name, const char *Text) {
  Diagnostic D(PassName, Name, Where, &F.getEntryBlock());
  D << Text;
  F.getContext().diagnose(D);
}

} // namespace

void wf_diagnose(LLVMValueRef function, LLVMMetadataRef location, wf_severity severity, const char *name,
                 const char *text) {
  const Function &F = *unwrap<Function>(function);
  const DiagnosticLocation Where = location ? DiagnosticLocation(DebugLoc(unwrap<DILocation>(location)))
                                            : DiagnosticLocation(F.getSubprogram());
  switch (severity) {
  case WF_SEVERITY_REMARK: emit<OptimizationRemark>(F, Where, name, text); break;
  case WF_SEVERITY_MISSED: emit<OptimizationRemarkMissed>(F, Where, name, text); break;
  case WF_SEVERITY_WARNING: emit<DiagnosticInfoOptimizationFailure>(F, Where, name, text); break;
  case WF_SEVERITY_ERROR: F.getContext().diagnose(DiagnosticInfoUnsupported(F, text, Where)); break;
  }
}

void wf_diagnose_module_error(LLVMModuleRef module, const char *text) {
  unwrap(module)->getContext().emitError(text);
}

void wf_print(const char *text) { errs() << text; }
