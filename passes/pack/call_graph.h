// The functions and shared variables that a kernel of the user's module can reach.
#ifndef WF_PACK_CALL_GRAPH_H
#define WF_PACK_CALL_GRAPH_H

#include "support/vec.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

typedef struct wf_reach {
  WF_VEC(LLVMValueRef) variables; // the static ones, in the module's order
  WF_VEC(LLVMValueRef) users;     // the kernel, then the callees that lead to one of them
  // A variable that is also named where the plugin cannot redirect it, or null.
  LLVMValueRef immovable;
  bool has_dynamic;
} wf_reach;

wf_reach wf_reach_of(wf_arena *arena, LLVMValueRef kernel);

#endif
