// Brings every use of a kernel's shared variables into the kernel's own body.
#ifndef WF_REWRITE_SWIZZLE_INLINING_H
#define WF_REWRITE_SWIZZLE_INLINING_H

#include "pack/bank_uses.h"

// Edits `kernel` alone, and finds the uses that it then has. Returns null, or why some may be missing.
const char *wf_gather_uses(wf_arena *arena, LLVMValueRef kernel, const LLVMValueRef *variables,
                           uint32_t count, wf_uses *uses);

#endif
