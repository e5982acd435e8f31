// What LLVM knows of a function's loops and of the ranges of its integers.
#ifndef WF_BRIDGE_LOOPS_H
#define WF_BRIDGE_LOOPS_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

// Stays valid while the function only gains instructions, and keeps its blocks.
typedef struct wf_loops wf_loops;

typedef struct wf_loop_shape {
  unsigned trips; // zero unless it is a constant
  unsigned instructions;
  bool has_inner_loops, can_be_copied, has_unroll_request;
} wf_loop_shape;

wf_loops *wf_loops_open(LLVMValueRef function);
void wf_loops_close(wf_loops *loops);

// Inclusive bounds of a signed integer of at most 64 bits, where `instruction` runs.
void wf_signed_range(wf_loops *loops, LLVMValueRef value, LLVMValueRef instruction, int64_t *low,
                     int64_t *high);
// Of the innermost loop round an instruction. Zeros if there is none.
wf_loop_shape wf_shape_of_loop(wf_loops *loops, LLVMValueRef instruction);
// Marks that loop as `#pragma unroll` does.
void wf_request_unrolling(wf_loops *loops, LLVMValueRef instruction);

// Removes unreachable blocks, turns stack objects into values and folds constants.
void wf_promote_stack_objects(LLVMValueRef function);

LLVM_C_EXTERN_C_END

#endif
