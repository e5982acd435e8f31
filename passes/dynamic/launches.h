// The host side of dynamic sizes: sends a host module's launches through runtime/launch.c.
#ifndef WF_DYNAMIC_LAUNCHES_H
#define WF_DYNAMIC_LAUNCHES_H

#include "support/options.h"

#include <llvm-c/Types.h>

// Returns whether the module changed. One that launches no kernel never does.
bool wf_guard_launches(LLVMModuleRef module, const wf_options *options);

#endif
