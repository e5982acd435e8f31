// A count outlives the calls in which it is used, and a thread has no variables but those of its functions:
//
//   for (tile = blockIdx.x; tile < tiles; tile += gridDim.x) load(tile);     the wait is in load()
//
// So a global variable stands in for it until the private copy of load() has been inlined.
#include "rewrite/counts.h"

#include "bridge/scratch.h"
#include "ir/llvm.h"

#include <assert.h>

wf_count wf_count_for(wf_counts *counts, LLVMModuleRef module, unsigned number) {
  wf_count *count = &counts->stand_ins[number - 1];
  LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
  if (!count->slot) {
    count->slot = LLVMAddGlobal(module, word, "");
    count->turn = LLVMAddGlobal(module, word, "");
  }
  return *count;
}

static LLVMValueRef find_other_user(LLVMValueRef stand_in, LLVMValueRef kernel) {
  for (LLVMUseRef use = LLVMGetFirstUse(stand_in); use; use = LLVMGetNextUse(use))
    if (wf_function_of(LLVMGetUser(use)) != kernel) return wf_function_of(LLVMGetUser(use));
  return NULL;
}

static void inline_private_callee(LLVMValueRef callee) {
  LLVMUseRef call = LLVMGetFirstUse(callee);
  assert(call && !LLVMGetNextUse(call));
  const bool inlined = wf_inline_call(LLVMGetUser(call));
  assert(inlined && "the working copy has inlined this call");
  (void)inlined;
  LLVMDeleteFunction(callee);
}

static void settle(LLVMValueRef stand_in, LLVMValueRef kernel) {
  for (LLVMValueRef callee; (callee = find_other_user(stand_in, kernel));) inline_private_callee(callee);
  LLVMTypeRef word = LLVMGlobalGetValueType(stand_in);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(word));
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
  LLVMValueRef count = LLVMBuildAlloca(builder, word, "ring");
  LLVMBuildStore(builder, LLVMConstNull(word), count);
  LLVMDisposeBuilder(builder);
  LLVMReplaceAllUsesWith(stand_in, count);
  LLVMDeleteGlobal(stand_in);
}

void wf_settle_counts(const wf_counts *counts, LLVMValueRef kernel) {
  for (unsigned i = 0; i < WF_MAX_COUNTED_WAITS; ++i) {
    if (!counts->stand_ins[i].slot) continue;
    settle(counts->stand_ins[i].slot, kernel);
    settle(counts->stand_ins[i].turn, kernel);
  }
}
