// Registers the passes with clang and opt.
#include "options.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

extern "C" {
#include "pipeline.h"
}

using namespace llvm;

namespace {

struct WarpfencePass : PassInfoMixin<WarpfencePass> {
  unsigned Jobs;
  bool Print;

  WarpfencePass(unsigned Jobs, bool Print) : Jobs(Jobs), Print(Print) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) const {
    wf_options Options = warpfence::commandLineOptions();
    Options.jobs = Jobs;
    Options.print = Print;
    return wf_run_pipeline(wrap(&M), &Options) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static StringRef name() { return "warpfence"; }
  static bool isRequired() { return true; }
};

struct FinishPass : PassInfoMixin<FinishPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    return wf_finish_pipeline(wrap(&M)) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static StringRef name() { return "warpfence-finish"; }
  static bool isRequired() { return true; }
};

bool parsePass(StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement> /*Inner*/) {
  const bool Print = Name == "print<warpfence>";
  const unsigned Jobs = StringSwitch<unsigned>(Print ? "warpfence" : Name)
                            .Case("warpfence", WF_JOB_ALL)
                            .Case("warpfence-barriers", WF_JOB_BARRIERS)
                            .Case("warpfence-fences", WF_JOB_FENCES)
                            .Case("warpfence-tmem", WF_JOB_TMEM)
                            .Case("warpfence-cluster", WF_JOB_CLUSTER)
                            .Case("warpfence-layout", WF_JOB_LAYOUT)
                            .Default(0);
  if (Jobs) Passes.addPass(WarpfencePass(Jobs, Print));
  return Jobs != 0;
}

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(parsePass);
  // Any later, and the optimiser has already treated the racy code as single-threaded.
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel /*Level*/) {
    Passes.addPass(WarpfencePass(WF_JOB_ALL, false));
  });
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes, OptimizationLevel /*Level*/,
                                             ThinOrFullLTOPhase /*Phase*/) { Passes.addPass(FinishPass()); });
}

} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "warpfence", WF_VERSION, registerPasses};
}
