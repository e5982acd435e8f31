// Queries and edits that llvm-c lacks.
#ifndef WF_BRIDGE_IR_H
#define WF_BRIDGE_IR_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

// Receives a block, the header of its innermost loop and the header of the loop around that one. Either
// header may be null.
typedef void (*wf_block_visitor)(void *context, LLVMBasicBlockRef block, LLVMBasicBlockRef header,
                                 LLVMBasicBlockRef outer_header);
// Visits the reachable blocks in reverse post-order. Returns false, and visits none, if a loop is
// irreducible.
bool wf_visit_blocks(LLVMValueRef function, wf_block_visitor visitor, void *context);

// Reads up to eight bytes of a constant global's initialiser.
bool wf_read_constant(LLVMValueRef global, uint64_t offset, unsigned bytes, uint64_t *value);
// The bits of an integer or floating-point constant, cut to 64.
uint64_t wf_constant_bits(LLVMValueRef constant);
// Strips casts and constant offsets from a pointer.
LLVMValueRef wf_pointer_base(LLVMValueRef pointer, LLVMModuleRef module, int64_t *offset);
// The readable form of a symbol. The caller frees it.
char *wf_demangle(const char *symbol);

// An argument's name in the debug information, or an empty string.
const char *wf_debug_argument_name(LLVMValueRef function, unsigned index);

// An internal copy of a function, in the same module.
LLVMValueRef wf_clone_function(LLVMValueRef function);
// A new block on one edge of a terminator.
LLVMBasicBlockRef wf_split_edge(LLVMValueRef terminator, unsigned successor);
// Moves `instruction` and all after it to a new block, which the old one branches to.
LLVMBasicBlockRef wf_split_block(LLVMValueRef instruction);

LLVM_C_EXTERN_C_END

#endif
