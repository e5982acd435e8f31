// The observer has clang track source lines even when no flag asks for them.
#ifndef WF_REWRITE_LINES_H
#define WF_REWRITE_LINES_H

#include <llvm-c/Types.h>
#include <stdbool.h>

// Takes such lines out again, so that the rest of the compilation goes as it would have without the plugin.
// Returns whether the module changed.
bool wf_drop_unwanted_lines(LLVMModuleRef module);

#endif
