// Folds what is known only once a whole kernel has been inlined. Each returns whether it changed the copy.
#ifndef WF_IMPORT_SPECIALISE_H
#define WF_IMPORT_SPECIALISE_H

#include <llvm-c/Types.h>
#include <stdbool.h>

// Answers `isspacep` for pointers whose object is plain to see, which removes the libraries' fallback paths.
bool wf_fold_space_tests(LLVMValueRef copy);

// Moves a struct argument that the kernel assigns to onto the stack, where it is a local variable.
bool wf_copy_assigned_arguments(LLVMValueRef copy);

#endif
