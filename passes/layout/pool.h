// Rewrites a kernel so that its static shared variables lie at chosen offsets in one array.
#ifndef WF_LAYOUT_POOL_H
#define WF_LAYOUT_POOL_H

#include "support/map.h"

#include <llvm-c/Types.h>

typedef struct wf_pool {
  uint64_t size, alignment;
  wf_map offsets; // by variable. One that is missing is never accessed, and lies at zero.
} wf_pool;

// The kernel gets its own copy of each callee that leads to a variable, since other kernels may lay that
// variable out differently. No variable of the kernel may be immovable.
void wf_move_into_pool(wf_arena *arena, LLVMValueRef kernel, const wf_pool *pool);

#endif
