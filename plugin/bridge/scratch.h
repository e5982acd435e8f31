// A throw-away module beside the user's, and the LLVM transformations that are run in it.
#ifndef WF_BRIDGE_SCRATCH_H
#define WF_BRIDGE_SCRATCH_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

typedef struct wf_scratch wf_scratch;

enum { WF_TAG_NONE = 0, WF_TAG_DROP = -1 };
// Decides what becomes of an original instruction. A positive tag is stored as the line of the copy's debug
// location, so that the inliner records the chain of calls that leads to it.
typedef int (*wf_tagger)(void *context, LLVMValueRef instruction);

wf_scratch *wf_scratch_create(LLVMModuleRef original);
void wf_scratch_destroy(wf_scratch *scratch);

// Gives the scratch module's declaration of `function` a fresh copy of its body, with no metadata.
LLVMValueRef wf_scratch_clone(wf_scratch *scratch, LLVMValueRef function, wf_tagger tagger, void *context);
// The global of the user's module that a global of the scratch module stands for, or null.
LLVMValueRef wf_scratch_original(const wf_scratch *scratch, LLVMValueRef global);

// Promotes stack objects, folds constants and merges straight-line blocks. No access to other memory is
// forwarded, merged or moved.
void wf_scratch_simplify(wf_scratch *scratch, LLVMValueRef function);
bool wf_inline_call(LLVMValueRef call);
// The same without a copy: the callee loses its body, and the debug locations stay as they are. It must have
// no `byval` or variadic parameters.
void wf_move_into_call(LLVMValueRef call);
// The new blocks' branches have no debug location.
void wf_split_critical_edges(LLVMValueRef function);

LLVM_C_EXTERN_C_END

#endif
