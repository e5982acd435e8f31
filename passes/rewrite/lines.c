#include "rewrite/lines.h"

#include "observer/observer.h"

#include <llvm-c/DebugInfo.h>

bool wf_drop_unwanted_lines(LLVMModuleRef module) {
  return wf_observer_asked_for_lines() && LLVMStripModuleDebugInfo(module);
}
