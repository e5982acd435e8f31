// The record of a kernel's dynamic-memory need: written into device code, and found again in the host module
// that embeds that code. <warpfence/need.h> defines its format.
#ifndef WF_DYNAMIC_RECORD_H
#define WF_DYNAMIC_RECORD_H

#include "support/vec.h"

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <warpfence/need.h>

typedef WF_VEC(warpfence_need_step) wf_need_steps;
typedef WF_VEC(const warpfence_need *) wf_records;

// Returns whether the module changed; a kernel that has a record keeps it.
bool wf_write_record(wf_arena *arena, LLVMValueRef kernel, unsigned architecture, const wf_need_steps *steps);
// Returns whether the module holds device code that could be searched.
bool wf_read_records(wf_arena *arena, LLVMModuleRef host, wf_records *records);

#endif
