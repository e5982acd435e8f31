// A callee may get shared memory in one call and global memory in the next, or serve another kernel, so it is
// inlined and never edited. Stack objects then become values, which frees the pointers that they held:
//
//     drain(&tile[0][0], out);   // its loads go through the map
//     drain(in, out);            // these do not
//
// A `__noinline__` function stays a call unless it names one of the variables or is handed one.
#include "rewrite/swizzle_inlining.h"

#include "bridge/loops.h"
#include "bridge/scratch.h"
#include "ir/llvm.h"
#include "pack/call_graph.h"

enum { MAX_INSTRUCTIONS = 200000, MAX_ROUNDS = 200 };

typedef struct inliner {
  wf_arena *arena;
  LLVMValueRef kernel;
  wf_map namers; // the functions that lead to a shared variable
  uint64_t instructions;
} inliner;

static bool has_attribute(LLVMValueRef function, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, wf_attribute_kind(name)) != NULL;
}

static bool can_inline(LLVMValueRef call) {
  LLVMValueRef callee = wf_callee_of(call);
  if (!callee || LLVMIsDeclaration(callee) || has_attribute(callee, "optnone")) return false;
  const LLVMLinkage linkage = LLVMGetLinkage(callee);
  const bool may_be_replaced = linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage;
  return !may_be_replaced && LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee) &&
         !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee));
}

static bool inline_call(inliner *self, LLVMValueRef call) {
  if (!can_inline(call) || self->instructions > MAX_INSTRUCTIONS) return false;
  WF_EACH_BLOCK (block, wf_callee_of(call))
    WF_EACH_INSTRUCTION (instruction, block) ++self->instructions;
  return wf_inline_call(call);
}

// Last to first, so that splitting a block at a call moves few instructions.
static bool inline_one_level(inliner *self) {
  WF_VEC(LLVMValueRef) calls = {0};
  WF_EACH_BLOCK (block, self->kernel)
    WF_EACH_INSTRUCTION (call, block) {
      LLVMValueRef callee = wf_callee_of(call);
      if (callee && (!has_attribute(callee, "noinline") || wf_map_find(&self->namers, callee)))
        WF_PUSH(self->arena, calls, call);
    }
  bool inlined = false;
  while (calls.count) inlined |= inline_call(self, calls.at[--calls.count]);
  return inlined;
}

static bool inline_receivers(inliner *self, const wf_uses *uses) {
  wf_map seen = {0};
  bool inlined = false;
  WF_EACH (call, uses->calls)
    if (!(*wf_map_slot(self->arena, &seen, (uintptr_t)*call))++) inlined |= inline_call(self, *call);
  return inlined;
}

const char *wf_gather_uses(wf_arena *arena, LLVMValueRef kernel, const LLVMValueRef *variables,
                           uint32_t count, wf_uses *uses) {
  inliner self = {.arena = arena, .kernel = kernel};
  const wf_reach reach = wf_reach_of(arena, kernel);
  WF_EACH (user, reach.users) wf_map_link(arena, &self.namers, *user, *user);
  for (unsigned round = 0; round < MAX_ROUNDS && self.instructions <= MAX_INSTRUCTIONS; ++round) {
    if (inline_one_level(&self)) continue;
    wf_promote_stack_objects(kernel);
    *uses = wf_find_uses(arena, kernel, variables, count);
    if (inline_receivers(&self, uses)) continue;
    const wf_reach left = wf_reach_of(arena, kernel);
    if (left.immovable) return "an initialiser, inline PTX or a function pointer can reach shared memory";
    return left.users.count > 1 ? "a function that uses shared memory cannot be inlined" : NULL;
  }
  return "the kernel is too large once inlined";
}
