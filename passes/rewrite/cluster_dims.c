#include "rewrite/cluster_dims.h"

#include "import/annotations.h"
#include "ir/llvm.h"

#include <stdio.h>

// The guard's only call stops a build that lacks the plugin.
static void disarm(LLVMValueRef guard) {
  if (!LLVMIsAFunction(guard) || LLVMIsDeclaration(guard)) return;
  WF_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(guard))
    if (wf_callee_of(instruction) && !LLVMGetFirstUse(instruction)) {
      LLVMInstructionEraseFromParent(instruction);
      return;
    }
}

bool wf_lower_cluster_dims(LLVMValueRef kernel, bool may_change) {
  const wf_declared_cluster cluster = wf_read_declared_cluster(kernel);
  if (cluster.guard) disarm(cluster.guard);
  if (!cluster.shape[0] || !(cluster.guard || may_change)) return cluster.guard != NULL;
  char value[40];
  (void)snprintf(value, sizeof value, "%u,%u,%u", cluster.shape[0], cluster.shape[1], cluster.shape[2]);
  LLVMAddTargetDependentFunctionAttr(kernel, "nvvm.cluster_dim", value);
  return true;
}
