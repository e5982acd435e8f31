// Folds what is known only once a whole kernel has been inlined. Each returns whether it changed the copy.
#ifndef WF_IMPORT_SPECIALISE_H
#define WF_IMPORT_SPECIALISE_H

#include <llvm-c/Types.h>
#include <stdbool.h>

// Answers `isspacep` for pointers whose object is plain to see, which removes the libraries' fallback paths.
bool wf_fold_space_tests(LLVMValueRef copy);

// If threadIdx.y and .z are read only to number the threads, makes them zero: threadIdx.x then stands for
// that number. Returns how many axes it stands for, or zero if nothing changed. That is one for a kernel that
// numbers its threads as cooperative groups does, and otherwise takes its block to be flat.
unsigned wf_flatten_block(LLVMValueRef copy);

// Moves a struct argument that the kernel assigns to onto the stack, where it is a local variable.
bool wf_copy_assigned_arguments(LLVMValueRef copy);

#endif
