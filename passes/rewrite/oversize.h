// A kernel whose static shared memory does not fit may yet build, since the optimiser removes variables that
// turn out unused. So the explanation waits on the kernel, and is given only if ptxas is sure to refuse it.
#ifndef WF_REWRITE_OVERSIZE_H
#define WF_REWRITE_OVERSIZE_H

#include <llvm-c/Types.h>
#include <stdbool.h>

void wf_attach_oversize(LLVMValueRef kernel, const char *explanation);
// Runs after the optimiser. Returns whether the module changed.
bool wf_explain_oversize(LLVMModuleRef module);

#endif
