// Edits to a module's functions and variables that llvm-c lacks.
#ifndef WF_BRIDGE_GLOBALS_H
#define WF_BRIDGE_GLOBALS_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stddef.h>

LLVM_C_EXTERN_C_BEGIN

// Replaces globals in one function's body, also inside constant expressions.
void wf_substitute_globals(LLVMValueRef function, LLVMValueRef *from, LLVMValueRef *to, unsigned count);
// Erases a global that nothing uses and that no other module can need. Returns whether it did.
LLVMBool wf_erase_if_unused(LLVMValueRef global);
// Tells debuggers that `variable` now lies `offset` bytes into `pool`.
void wf_move_debug_info(LLVMValueRef variable, LLVMValueRef pool, unsigned offset);
void wf_keep_in_object_file(LLVMValueRef global);
void wf_add_constructor(LLVMValueRef function, int priority);
// Links in those definitions of `library` that `module` declares, such that the system's linker keeps one
// copy of each. It consumes `library` and returns whether it succeeded.
LLVMBool wf_link_once(LLVMModuleRef module, LLVMModuleRef library);
// Whether two modules have the same architecture, operating system and object format.
LLVMBool wf_same_platform(LLVMModuleRef a, LLVMModuleRef b);

LLVM_C_EXTERN_C_END

#endif
