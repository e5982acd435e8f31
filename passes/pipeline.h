// The entry point of the C core.
#ifndef WF_PIPELINE_H
#define WF_PIPELINE_H

#include "support/options.h"

#include <llvm-c/Types.h>

// Runs the requested jobs on a module and returns whether it changed.
bool wf_run_pipeline(LLVMModuleRef module, const wf_options *options);
// Runs after the optimiser, and returns whether the module changed.
bool wf_finish_pipeline(LLVMModuleRef module);

#endif
