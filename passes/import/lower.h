// From a kernel to its program.
#ifndef WF_IMPORT_LOWER_H
#define WF_IMPORT_LOWER_H

#include "import/working_copy.h"
#include "ir/program.h"

// Returns null, and says why in `problem`, for a kernel that is too large or has an irreducible loop.
wf_program *wf_lower_kernel(wf_arena *arena, wf_workshop *workshop, LLVMValueRef kernel,
                            const wf_annotations *annotations, const char **problem);

#endif
