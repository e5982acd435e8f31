// A kernel as one inlined and simplified function, in a module that is thrown away. The user's module is
// never simplified, so a kernel that needs no repair compiles exactly as it would without the plugin.
#ifndef WF_IMPORT_WORKING_COPY_H
#define WF_IMPORT_WORKING_COPY_H

#include "support/vec.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

// Holds the scratch module and the callees prepared so far. An edit to a function other than a kernel, or to
// a global, makes it stale.
typedef struct wf_workshop wf_workshop;

// An original instruction, then the calls that lead to it from the innermost out to the kernel's own.
typedef WF_VEC(LLVMValueRef) wf_origin;

wf_workshop *wf_workshop_open(LLVMModuleRef module);
void wf_workshop_close(wf_workshop *workshop);

// Null if the inlined kernel would be too large. Calls remain only where they are recursive, indirect or
// external. A copy and its tags last until the next one is asked for.
LLVMValueRef wf_working_copy(wf_workshop *workshop, LLVMValueRef kernel);

// The user's global or function that one in a working copy stands for.
LLVMValueRef wf_original_global(const wf_workshop *workshop, LLVMValueRef global);

// Calls, accesses and terminators of a working copy carry a tag as their debug location. A null tag has an
// empty origin.
wf_origin wf_origin_of(const wf_workshop *workshop, wf_arena *arena, LLVMMetadataRef tag);
// The first element of the origin, or null.
LLVMValueRef wf_tagged_instruction(const wf_workshop *workshop, LLVMMetadataRef tag);

#endif
