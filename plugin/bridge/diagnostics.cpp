#include "bridge/diagnostics.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace {

constexpr const char *PassName = "warpfence";

template <class Diagnostic>
void emit(const Function &F, const DiagnosticLocation &Where, const char *Name, const char *Text, bool Show,
          const char *Pass = PassName) {
  Diagnostic D(Pass, Name, Where, &F.getEntryBlock());
  D << Text;
  if (Show)
    F.getContext().diagnose(D);
  else if (LLVMRemarkStreamer *Record = F.getContext().getLLVMRemarkStreamer())
    Record->emit(D);
}

void report(const Function &F, LLVMMetadataRef Location, wf_severity Severity, const char *Name,
            const char *Text, bool Show) {
  const DiagnosticLocation Where = Location ? DiagnosticLocation(DebugLoc(unwrap<DILocation>(Location)))
                                            : DiagnosticLocation(F.getSubprogram());
  switch (Severity) {
  case WF_SEVERITY_REMARK: emit<OptimizationRemark>(F, Where, Name, Text, Show); break;
  case WF_SEVERITY_MISSED: emit<OptimizationRemarkMissed>(F, Where, Name, Text, Show); break;
  case WF_SEVERITY_UNPROVED: emit<OptimizationRemarkAnalysis>(F, Where, Name, Text, Show, Name); break;
  case WF_SEVERITY_WARNING: emit<DiagnosticInfoOptimizationFailure>(F, Where, Name, Text, Show); break;
  case WF_SEVERITY_ERROR:
    if (Show) F.getContext().diagnose(DiagnosticInfoUnsupported(F, Text, Where));
    break;
  }
}

} // namespace

void wf_diagnose(LLVMValueRef function, LLVMMetadataRef location, wf_severity severity, const char *name,
                 const char *text) {
  report(*unwrap<Function>(function), location, severity, name, text, true);
}

void wf_record_diagnostic(LLVMValueRef function, LLVMMetadataRef location, wf_severity severity,
                          const char *name, const char *text) {
  report(*unwrap<Function>(function), location, severity, name, text, false);
}

bool wf_shows_remarks(LLVMValueRef function, wf_severity severity) {
  const DiagnosticHandler &Handler = *unwrap(function)->getContext().getDiagHandlerPtr();
  return severity == WF_SEVERITY_MISSED ? Handler.isMissedOptRemarkEnabled(PassName)
                                        : Handler.isPassedOptRemarkEnabled(PassName);
}

void wf_diagnose_module_error(LLVMModuleRef module, const char *text) {
  unwrap(module)->getContext().emitError(text);
}

void wf_print(const char *text) { errs() << text; }
