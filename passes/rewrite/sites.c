#include "rewrite/sites.h"

#include "bridge/ir.h"
#include "ir/llvm.h"

typedef struct private_callee {
  wf_map instructions; // original -> copy
} private_callee;

static const private_callee *callee_for(wf_sites *sites, LLVMValueRef call, LLVMValueRef original) {
  private_callee *callee = wf_map_find(&sites->callees, call);
  if (callee) return callee;
  callee = WF_NEW(sites->arena, private_callee);
  wf_map_link(sites->arena, &sites->callees, call, callee);
  LLVMValueRef copy = wf_clone_function(original);
  LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, copy);
  LLVMBasicBlockRef twin_block = LLVMGetFirstBasicBlock(copy);
  WF_EACH_BLOCK (block, original) {
    LLVMValueRef twin = LLVMGetFirstInstruction(twin_block);
    WF_EACH_INSTRUCTION (instruction, block) {
      wf_map_link(sites->arena, &callee->instructions, instruction, twin);
      twin = LLVMGetNextInstruction(twin);
    }
    twin_block = LLVMGetNextBasicBlock(twin_block);
  }
  return callee;
}

wf_origin wf_claim_site(wf_sites *sites, const wf_op *op) {
  wf_origin origin = wf_origin_of(sites->program->workshop, sites->arena, op->tag);
  for (uint32_t i = origin.count; i-- > 1;)
    origin.at[i - 1] = wf_map_find(
        &callee_for(sites, origin.at[i], wf_function_of(origin.at[i - 1]))->instructions, origin.at[i - 1]);
  return origin;
}
