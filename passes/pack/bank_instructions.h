// The intrinsics and inline PTX that touch no more than the aligned 16 bytes round one address.
#ifndef WF_PACK_BANK_INSTRUCTIONS_H
#define WF_PACK_BANK_INSTRUCTIONS_H

#include <llvm-c/Types.h>
#include <stdbool.h>

// Whether this argument of a call is such an address, and is used for nothing else.
bool wf_is_row_address(LLVMValueRef call, unsigned operand);

#endif
