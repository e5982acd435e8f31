// Escape analysis by a walk along def-use edges. A pointer may be indexed, cast and chosen between, and must
// end in an access. Anything else can tell where the bytes lie:
//
//     float *row = odd ? a[y] : b[y];   // a and b need the same map
//     sum += row[x];                    // fine
//     *saved = row;                     // neither can be remapped
#include "pack/bank_uses.h"

#include "import/source.h"
#include "ir/llvm.h"
#include "pack/bank_instructions.h"
#include "pack/bank_traffic.h"
#include "support/math.h"

#include <llvm-c/Target.h>

static const char NOT_UNDERSTOOD[] = "something that is not understood uses it",
                  STORED[] = "its address is stored in memory",
                  NUMBERED[] = "its address is used as a number, as for a subtraction or inline PTX";

typedef struct walk {
  wf_arena *arena;
  LLVMValueRef function;
  wf_uses uses;

  WF_VEC(LLVMValueRef) pointers;
} walk;

unsigned wf_opcode_of(LLVMValueRef value) {
  if (LLVMIsAConstantExpr(value)) return LLVMGetConstOpcode(value);
  return LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : 0;
}

static unsigned argument_alignment(LLVMValueRef call, unsigned index) {
  LLVMAttributeRef promise = LLVMGetCallSiteEnumAttribute(call, index + 1, wf_attribute_kind("align"));
  return promise ? (unsigned)LLVMGetEnumAttributeValue(promise) : 1;
}

unsigned wf_access_alignment(LLVMValueRef instruction) {
  if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) return LLVMGetAlignment(instruction);
  if (LLVMIsAMemSetInst(instruction)) return argument_alignment(instruction, 0);
  if (!LLVMIsAMemIntrinsic(instruction)) return 0;
  return WF_MIN(argument_alignment(instruction, 0), argument_alignment(instruction, 1));
}

bool wf_is_row_access(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) && !LLVMIsAMemIntrinsic(instruction);
}

// Zero for a length that is no constant.
uint64_t wf_access_bytes(LLVMValueRef instruction) {
  if (wf_is_row_access(instruction)) return WF_VECTOR_BYTES;
  if (LLVMIsAMemIntrinsic(instruction)) {
    LLVMValueRef length = LLVMGetOperand(instruction, 2);
    return LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : 0;
  }
  LLVMValueRef value = LLVMIsALoadInst(instruction)
                           ? instruction
                           : LLVMGetOperand(instruction, !LLVMIsAStoreInst(instruction));
  return LLVMStoreSizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(wf_function_of(instruction))),
                             LLVMTypeOf(value));
}

unsigned wf_access_width(LLVMValueRef instruction) {
  const uint64_t sizes = wf_access_bytes(instruction) | wf_access_alignment(instruction) | WF_VECTOR_BYTES;
  return (unsigned)(sizes & -sizes);
}

void wf_unite_variables(const wf_uses *uses, uint32_t a, uint32_t b) {
  const uint32_t first = uses->variables[a].leader, second = uses->variables[b].leader;
  for (uint32_t i = 0; i < uses->count && first != second; ++i)
    if (uses->variables[i].leader == WF_MAX(first, second)) uses->variables[i].leader = WF_MIN(first, second);
}

static void reach(walk *w, LLVMValueRef pointer, uint32_t variable) {
  uint64_t *owner = wf_map_slot(w->arena, &w->uses.owners, (uintptr_t)pointer);
  if (*owner) {
    wf_unite_variables(&w->uses, (uint32_t)*owner - 1, variable);
    return;
  }
  *owner = variable + 1;
  WF_PUSH(w->arena, w->pointers, pointer);
}

static bool is_used_in(LLVMValueRef value, LLVMValueRef function) {
  if (LLVMIsAInstruction(value)) return wf_function_of(value) == function;
  for (LLVMUseRef use = LLVMGetFirstUse(value); use && !LLVMIsAGlobalValue(value); use = LLVMGetNextUse(use))
    if (is_used_in(LLVMGetUser(use), function)) return true;
  return false;
}

static bool is_atomic(LLVMValueRef access) {
  if (LLVMIsACallInst(access)) return false;
  return LLVMIsAAtomicCmpXchgInst(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
}

static const char *add_access(const walk *w, wf_variable_uses *uses, LLVMValueRef access, unsigned operand) {
  const uint64_t bytes = wf_access_bytes(access);
  if (!bytes || bytes > WF_MAX_SPLIT_BYTES) return "it is copied or filled in bulk";
  if (is_atomic(access) && wf_access_width(access) < bytes) return NOT_UNDERSTOOD;
  uses->grain = WF_MAX(uses->grain, wf_access_width(access));
  WF_PUSH(w->arena, uses->accesses, (wf_pointer_use){access, operand});
  return NULL;
}

static bool is_copy_or_fill(LLVMValueRef call) {
  return LLVMIsAMemCpyInst(call) || LLVMIsAMemMoveInst(call) || LLVMIsAMemSetInst(call);
}

static const char *follow_call(walk *w, wf_variable_uses *uses, LLVMValueRef call, unsigned operand) {
  if (is_copy_or_fill(call) || wf_is_row_address(call, operand)) return add_access(w, uses, call, operand);
  if (LLVMIsAInlineAsm(LLVMGetCalledValue(call))) return "inline PTX uses it";
  LLVMValueRef callee = wf_callee_of(call);
  if (!callee) return NOT_UNDERSTOOD;
  if (wf_starts_with(wf_name_of(callee), "llvm.nvvm.isspacep.")) return NULL;
  if (!LLVMIsDeclaration(callee)) WF_PUSH(w->arena, w->uses.calls, call);
  return wf_format(w->arena, "its address is passed to '%s'", wf_readable_name(w->arena, callee));
}

static bool is_number(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
}

static const char *reach_number(walk *w, LLVMValueRef number, uint32_t variable) {
  if (!is_number(number) || LLVMGetIntTypeWidth(LLVMTypeOf(number)) < 32) return NUMBERED;
  reach(w, number, variable);
  return NULL;
}

// A shared address as a number may be resized, added to and chosen between on its way to inline PTX.
static const char *follow_number(walk *w, uint32_t variable, LLVMValueRef user, unsigned operand) {
  switch (wf_opcode_of(user)) {
  case LLVMTrunc:
  case LLVMZExt:
  case LLVMAdd:
  case LLVMPHI:
  case LLVMSelect: return reach_number(w, user, variable);
  case LLVMCall:
    if (wf_is_row_address(user, operand)) return add_access(w, &w->uses.variables[variable], user, operand);
    if (wf_callee_of(user) && !LLVMIsDeclaration(wf_callee_of(user))) WF_PUSH(w->arena, w->uses.calls, user);
    return NUMBERED;
  default: return NUMBERED;
  }
}

// Returns the obstacle that the use is, or null.
static const char *follow(walk *w, uint32_t variable, LLVMValueRef user, unsigned operand) {
  LLVMValueRef used = LLVMGetOperand(user, operand);
  if (is_number(used)) return follow_number(w, variable, user, operand);
  wf_variable_uses *uses = &w->uses.variables[variable];
  switch (wf_opcode_of(user)) {
  case LLVMGetElementPtr:
  case LLVMAddrSpaceCast:
  case LLVMPHI:
  case LLVMSelect: {
    if (LLVMGetTypeKind(LLVMTypeOf(user)) != LLVMPointerTypeKind) return NOT_UNDERSTOOD;
    const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(user));
    if (space != 0 && space != WF_ADDRSPACE_SHARED) return NOT_UNDERSTOOD;
    reach(w, user, variable);
    return NULL;
  }
  case LLVMStore: return operand == 1 ? add_access(w, uses, user, operand) : STORED;
  case LLVMLoad:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: return operand == 0 ? add_access(w, uses, user, operand) : STORED;
  case LLVMCall: return follow_call(w, uses, user, operand);
  case LLVMICmp: return "its address is compared";
  case LLVMPtrToInt:
    return LLVMGetPointerAddressSpace(LLVMTypeOf(used)) == WF_ADDRSPACE_SHARED
               ? reach_number(w, user, variable)
               : NUMBERED;
  case LLVMPtrToAddr: return NUMBERED;
  default: return NOT_UNDERSTOOD;
  }
}

static unsigned operand_number(LLVMUseRef use) {
  unsigned operand = 0;
  while (LLVMGetOperandUse(LLVMGetUser(use), operand) != use) ++operand;
  return operand;
}

static bool has_only_known_arms(const walk *w, LLVMValueRef choice) {
  for (int i = LLVMIsASelectInst(choice) ? 1 : 0; i < LLVMGetNumOperands(choice); ++i) {
    LLVMValueRef arm = LLVMGetOperand(choice, i);
    if (!LLVMIsUndef(arm) && !wf_map_get(&w->uses.owners, (uintptr_t)arm)) return false;
  }
  return true;
}

// For when every address is known.
static const char *check_operands(const walk *w, LLVMValueRef address) {
  switch (wf_opcode_of(address)) {
  case LLVMPHI:
  case LLVMSelect: return has_only_known_arms(w, address) ? NULL : "a pointer may point into it or elsewhere";
  case LLVMAdd:
    for (unsigned i = 0; i < 2; ++i)
      if (!wf_map_get(&w->uses.owners, (uintptr_t)LLVMGetOperand(address, i))) return NULL;
    return NUMBERED;
  default: return NULL;
  }
}

wf_uses wf_find_uses(wf_arena *arena, LLVMValueRef function, const LLVMValueRef *variables, uint32_t count) {
  walk w = {arena, function, .uses = {WF_NEW_ARRAY(arena, wf_variable_uses, count), .count = count}};
  for (uint32_t i = 0; i < count; ++i) {
    w.uses.variables[i] = (wf_variable_uses){variables[i], .leader = i};
    reach(&w, variables[i], i);
  }
  for (uint32_t i = 0; i < w.pointers.count; ++i) {
    const uint32_t variable = (uint32_t)wf_map_get(&w.uses.owners, (uintptr_t)w.pointers.at[i]) - 1;
    for (LLVMUseRef use = LLVMGetFirstUse(w.pointers.at[i]); use; use = LLVMGetNextUse(use)) {
      if (!is_used_in(LLVMGetUser(use), function)) continue;
      const char *obstacle = follow(&w, variable, LLVMGetUser(use), operand_number(use));
      if (obstacle) w.uses.variables[variable].obstacle = obstacle;
    }
  }
  WF_EACH (pointer, w.pointers) {
    const char *obstacle = check_operands(&w, *pointer);
    if (obstacle) w.uses.variables[wf_map_get(&w.uses.owners, (uintptr_t)*pointer) - 1].obstacle = obstacle;
  }
  return w.uses;
}
