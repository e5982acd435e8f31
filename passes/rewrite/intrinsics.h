// The LLVM intrinsic and the PTX spelling of each operation that a repair inserts.
#ifndef WF_REWRITE_INTRINSICS_H
#define WF_REWRITE_INTRINSICS_H

#include "ir/program.h"
#include "rewrite/counts.h"

// Builds the operation just before `instruction`.
void wf_build_repair_op(wf_arena *arena, const wf_op *op, LLVMValueRef instruction, wf_counts *counts);
// Such as "bar.sync 1, 128".
const char *wf_spell_repair_op(wf_arena *arena, const wf_op *op);

#endif
