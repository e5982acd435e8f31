// Instructions that only compute: PTX's, and LLVM's intrinsics.
#ifndef WF_IMPORT_PTX_ARITHMETIC_H
#define WF_IMPORT_PTX_ARITHMETIC_H

#include "import/ptx/instruction.h"

// Returns false if the instruction is not known to be free of effects.
bool wf_lower_arithmetic(wf_builder *builder, wf_instruction *instruction);

#endif
