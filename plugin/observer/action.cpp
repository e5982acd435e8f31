// Joins clang's front end when the library is loaded, and reports through its diagnostics.
#include "observer/session.h"
#include "options.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Decl.h>
#include <clang/Basic/DiagnosticFrontend.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

using namespace clang;
using warpfence::Session;

namespace {

struct Observer;
thread_local Observer *Current = nullptr;

struct Observer final : ASTConsumer {
  Session Unit;
  DiagnosticsEngine &Diagnostics;
  DiagnosticsEngine::Level WarningLevel; // read before any pragma
  bool AskedForLines;

  explicit Observer(CompilerInstance &Compiler)
      : Unit(Compiler.getASTContext(), Compiler.getPreprocessor()), Diagnostics(Compiler.getDiagnostics()),
        WarningLevel(Diagnostics.getDiagnosticLevel(diag::warn_fe_backend_optimization_failure, {})),
        AskedForLines(Compiler.getCodeGenOpts().getDebugInfo() == llvm::codegenoptions::NoDebugInfo &&
                      warpfence::commandLineOptions().mode != WF_MODE_OFF) {
    if (AskedForLines) Compiler.getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    Compiler.getCodeGenOpts().ClearASTBeforeBackend = false;
    Current = this;
  }
  ~Observer() override {
    if (Current == this) Current = nullptr;
  }
};

bool runsPassesOnDeviceCode(CompilerInstance &Compiler) {
  const frontend::ActionKind Goal = Compiler.getFrontendOpts().ProgramAction;
  return Compiler.getLangOpts().CUDAIsDevice && llvm::Triple(Compiler.getTargetOpts().Triple).isNVPTX() &&
         !Compiler.getCodeGenOpts().DisableLLVMPasses &&
         llvm::is_contained({frontend::EmitAssembly, frontend::EmitBC, frontend::EmitLLVM,
                             frontend::EmitLLVMOnly, frontend::EmitCodeGenOnly, frontend::EmitObj},
                            Goal);
}

struct Action final : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef /*File*/) override {
    Current = nullptr; // clang does not destroy the consumers of an earlier job
    if (runsPassesOnDeviceCode(Compiler)) return std::make_unique<Observer>(Compiler);
    return std::make_unique<ASTConsumer>();
  }
  bool ParseArgs(const CompilerInstance & /*Compiler*/, const std::vector<std::string> & /*Words*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

// The references to clang are weak, and null in opt.
__attribute__((constructor)) void joinClang() {
  std::string (*volatile InClang)() = getClangFullVersion;
  if (!InClang) return;
  static const FrontendPluginRegistry::Add<Action> Entry("warpfence", "reads launches and statements");
}

unsigned customID(DiagnosticsEngine::Level Level) {
  return Current->Diagnostics.getCustomDiagID(Level, "%0");
}

} // namespace

Session *Session::current() { return Current ? &Current->Unit : nullptr; }

bool wf_is_observing() { return Current != nullptr; }
bool wf_observer_asked_for_lines() { return Current && Current->AskedForLines; }

bool wf_observer_warn(const char *kernel_symbol, wf_source_position position, const char *text) {
  if (!Current || Current->WarningLevel == DiagnosticsEngine::Ignored) return false;
  SourceLocation Where = Current->Unit.locate(position);
  if (const FunctionDecl *Kernel = Current->Unit.index().Kernels.lookup(kernel_symbol);
      Kernel && Where.isInvalid())
    Where = Kernel->getLocation();
  std::string Message = text;
  if (Current->Diagnostics.getDiagnosticOptions().ShowOptionNames)
    Message += Current->WarningLevel == DiagnosticsEngine::Warning ? " [-Wpass-failed=warpfence]"
                                                                   : " [-Werror,-Wpass-failed=warpfence]";
  Current->Diagnostics.Report(Where, customID(Current->WarningLevel)) << Message;
  return true;
}

void wf_observer_note(wf_source_position position, const char *text, const wf_insertion_hint *hints,
                      unsigned hint_count) {
  const SourceLocation Where = Current ? Current->Unit.locate(position) : SourceLocation();
  if (Where.isInvalid()) return;
  const DiagnosticBuilder Note = Current->Diagnostics.Report(Where, customID(DiagnosticsEngine::Note));
  Note << text;
  for (const wf_insertion_hint &Hint : llvm::ArrayRef(hints, hint_count)) {
    const SourceLocation Start = Current->Unit.locate({Hint.file, 1, 1});
    if (Start.isValid())
      Note << FixItHint::CreateInsertion(Start.getLocWithOffset(static_cast<int>(Hint.offset)), Hint.text);
  }
}
