// The LLVM intrinsic and the PTX spelling of each operation that a repair inserts.
#ifndef WF_REPAIR_INTRINSICS_H
#define WF_REPAIR_INTRINSICS_H

#include "model/program.h"

// Builds the operation just before `instruction`.
void wf_build_repair_op(wf_arena *arena, const wf_op *op, LLVMValueRef instruction);
// Such as "bar.sync 1, 128".
const char *wf_spell_repair_op(wf_arena *arena, const wf_op *op);

#endif
