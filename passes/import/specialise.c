#include "import/specialise.h"

#include "ir/llvm.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

enum { NUMBERING_DEPTH = 4 };

static bool calls(LLVMValueRef value, const char *prefix) {
  LLVMValueRef callee = wf_callee_of(value);
  return callee && wf_starts_with(wf_name_of(callee), prefix);
}

// The address space of the object behind a pointer, or zero.
static unsigned space_behind(LLVMValueRef pointer) {
  while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
         LLVMIsAConstantExpr(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  if (LLVMIsAGlobalVariable(pointer)) return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
  for (unsigned i = 0; LLVMIsAArgument(pointer) && i < LLVMCountParams(LLVMGetParamParent(pointer)); ++i)
    if (LLVMGetParam(LLVMGetParamParent(pointer), i) == pointer &&
        !LLVMGetEnumAttributeAtIndex(LLVMGetParamParent(pointer), i + 1, wf_attribute_kind("byval")))
      return WF_ADDRSPACE_GLOBAL;
  return 0;
}

bool wf_fold_space_tests(LLVMValueRef copy) {
  bool changed = false;
  WF_EACH_BLOCK (block, copy)
    WF_EACH_INSTRUCTION (test, block) {
      unsigned space = calls(test, "llvm.nvvm.isspacep.") ? space_behind(LLVMGetOperand(test, 0)) : 0;
      if (space != WF_ADDRSPACE_SHARED && space != WF_ADDRSPACE_GLOBAL) continue;
      bool holds = calls(test, space == WF_ADDRSPACE_SHARED ? "llvm.nvvm.isspacep.shared"
                                                            : "llvm.nvvm.isspacep.global");
      LLVMReplaceAllUsesWith(test, LLVMConstInt(LLVMTypeOf(test), holds, false));
      changed = true;
    }
  return changed;
}

static bool reads(LLVMValueRef value, const char *name) {
  return calls(value, "llvm.nvvm.read.ptx.sreg.") &&
         wf_starts_with(wf_name_of(wf_callee_of(value)) + strlen("llvm.nvvm.read.ptx.sreg."), name);
}

static bool is_operation(LLVMValueRef value, LLVMOpcode opcode) {
  return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

static bool has_operand(LLVMValueRef value, LLVMOpcode opcode, const char *name) {
  return is_operation(value, opcode) &&
         (reads(LLVMGetOperand(value, 0), name) || reads(LLVMGetOperand(value, 1), name));
}

// As in `(z * size.y + y) * size.x + x` in any arrangement, or in `x + y + z`, which picks the first thread.
static bool numbers_threads(LLVMValueRef index, LLVMValueRef user) {
  if (!is_operation(user, LLVMAdd) && !is_operation(user, LLVMMul)) return false;
  LLVMValueRef other = LLVMGetOperand(user, LLVMGetOperand(user, 0) == index);
  if (is_operation(user, LLVMMul)) return reads(other, "ntid.") || has_operand(other, LLVMMul, "ntid.");
  return has_operand(other, LLVMMul, "tid.z") || reads(other, "tid.x") ||
         has_operand(other, LLVMAdd, "tid.x");
}

static bool is_higher_index(LLVMValueRef value) { return reads(value, "tid.y") || reads(value, "tid.z"); }

// Whether a register goes into a value by a few sums and products.
static bool involves(LLVMValueRef value, const char *name, unsigned depth) {
  if (!is_operation(value, LLVMAdd) && !is_operation(value, LLVMMul)) return reads(value, name);
  return depth && (involves(LLVMGetOperand(value, 0), name, depth - 1) ||
                   involves(LLVMGetOperand(value, 1), name, depth - 1));
}

static bool involves_rows(LLVMValueRef value) {
  return involves(value, "tid.y", NUMBERING_DEPTH) || involves(value, "tid.z", NUMBERING_DEPTH);
}

typedef enum row_use {
  ROWS_IGNORED, // as in `y * size.x + x` and `size.x * size.y`
  ROWS_UNCLEAR, // threadIdx.x or blockDim.x by itself, as in a kernel for flat blocks
  ROWS_USED,    // as in `number - size.x`
} row_use;

static row_use use_of_rows(LLVMValueRef value, LLVMValueRef user) {
  if (LLVMGetNumOperands(user) != 2) return ROWS_UNCLEAR;
  LLVMValueRef other = LLVMGetOperand(user, LLVMGetOperand(user, 0) == value);
  if (is_higher_index(value)) return ROWS_IGNORED;
  if (reads(value, "tid.x"))
    return is_operation(user, LLVMAdd) && involves_rows(other) && involves(other, "ntid.x", NUMBERING_DEPTH)
               ? ROWS_IGNORED
               : ROWS_UNCLEAR;
  if (is_operation(user, LLVMMul))
    return involves_rows(other) || involves(other, reads(value, "ntid.x") ? "ntid.y" : "ntid.x", 1)
               ? ROWS_IGNORED
               : ROWS_UNCLEAR;
  return involves_rows(other) && !is_operation(user, LLVMAdd) ? ROWS_USED : ROWS_UNCLEAR;
}

unsigned wf_flatten_block(LLVMValueRef copy) {
  bool reads_y = false, reads_z = false;
  row_use rows = ROWS_IGNORED;
  WF_EACH_BLOCK (block, copy)
    WF_EACH_INSTRUCTION (index, block) {
      if (!reads(index, "tid.") && !reads(index, "ntid.")) continue;
      reads_y |= reads(index, "tid.y");
      reads_z |= reads(index, "tid.z");
      for (LLVMUseRef use = LLVMGetFirstUse(index); use; use = LLVMGetNextUse(use)) {
        if (is_higher_index(index) && !numbers_threads(index, LLVMGetUser(use))) return 0;
        row_use own = use_of_rows(index, LLVMGetUser(use));
        if (own > rows) rows = own;
      }
    }
  if (rows == ROWS_USED || !(reads_z || (reads_y && rows == ROWS_IGNORED))) return 0;
  WF_EACH_BLOCK (block, copy)
    WF_EACH_INSTRUCTION (index, block)
      if (is_higher_index(index)) LLVMReplaceAllUsesWith(index, LLVMConstNull(LLVMTypeOf(index)));
  return rows == ROWS_UNCLEAR ? 1 : reads_z ? 3 : 2;
}

static bool is_stored_through(LLVMValueRef pointer) {
  for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer) return true;
    if (LLVMIsAMemIntrinsic(user) && LLVMGetOperand(user, 0) == pointer) return true;
    if ((LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user)) && is_stored_through(user))
      return true;
  }
  return false;
}

static bool copy_if_assigned(LLVMValueRef kernel, unsigned index) {
  LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(kernel, index + 1, wf_attribute_kind("byval"));
  LLVMValueRef argument = LLVMGetParam(kernel, index);
  if (!by_value || !is_stored_through(argument)) return false;
  LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
  LLVMContextRef context = LLVMGetTypeContext(type);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMValueRef local = LLVMBuildAlloca(builder, type, "");
  LLVMReplaceAllUsesWith(argument, LLVMBuildPointerCast(builder, local, LLVMTypeOf(argument), ""));
  uint64_t bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel)), type);
  LLVMBuildMemCpy(builder, local, 1, argument, 1,
                  LLVMConstInt(LLVMInt64TypeInContext(context), bytes, false));
  LLVMDisposeBuilder(builder);
  return true;
}

bool wf_copy_assigned_arguments(LLVMValueRef copy) {
  bool changed = false;
  for (unsigned i = 0; i < LLVMCountParams(copy); ++i) changed |= copy_if_assigned(copy, i);
  return changed;
}
