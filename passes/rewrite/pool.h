// Rewrites a kernel so that its static shared variables lie at chosen offsets in one array.
#ifndef WF_REWRITE_POOL_H
#define WF_REWRITE_POOL_H

#include "pack/pool_plan.h"

#include <llvm-c/Types.h>

// The kernel gets its own copy of each callee that leads to a variable, since other kernels may lay that
// variable out differently. No variable of the kernel may be immovable.
void wf_move_into_pool(wf_arena *arena, LLVMValueRef kernel, const wf_pool *pool);

#endif
