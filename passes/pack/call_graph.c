#include "pack/call_graph.h"

#include "ir/llvm.h"
#include "support/map.h"

#include <ctype.h>

// How a global was reached. Only direct calls can be sent to a kernel's own copy of a function.
enum { BY_CALLS = 1, BY_ADDRESS = 2 };

typedef struct visit {
  LLVMValueRef value;
  unsigned how;
} visit;

typedef struct walk {
  wf_arena *arena;
  wf_map seen; // of each constant, how it was reached
  WF_VEC(visit) visits;
  WF_VEC(const char *) assembly;
} walk;

static bool is_shared_variable(LLVMValueRef value) {
  return LLVMIsAGlobalVariable(value) && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == WF_ADDRSPACE_SHARED;
}

static void note(walk *w, LLVMValueRef value, unsigned how) {
  if (!value) return;
  if (LLVMIsAInlineAsm(value)) {
    size_t length = 0;
    const char *text = LLVMGetInlineAsmAsmString(value, &length);
    WF_PUSH(w->arena, w->assembly, wf_copy_string(w->arena, text, length));
  }
  if (!LLVMIsAConstant(value) || (!LLVMIsAGlobalValue(value) && !LLVMGetNumOperands(value))) return;
  uint64_t *seen = wf_map_slot(w->arena, &w->seen, (uintptr_t)value);
  if (*seen & how) return;
  *seen |= how;
  WF_PUSH(w->arena, w->visits, (visit){value, how});
}

static void walk_function(walk *w, LLVMValueRef function, unsigned how) {
  if (LLVMGetLinkage(function) == LLVMWeakAnyLinkage) how = BY_ADDRESS;
  WF_EACH_BLOCK (block, function)
    WF_EACH_INSTRUCTION (at, block)
      for (int i = 0, count = LLVMGetNumOperands(at); i < count; ++i) {
        LLVMValueRef operand = LLVMGetOperand(at, i);
        bool is_callee = LLVMIsACallInst(at) && i == count - 1;
        note(w, operand, LLVMIsAFunction(operand) && !is_callee ? BY_ADDRESS : how);
      }
}

static void walk_constant(walk *w, LLVMValueRef constant, unsigned how) {
  for (int i = 0; i < LLVMGetNumOperands(constant); ++i) {
    LLVMValueRef operand = LLVMGetOperand(constant, i);
    note(w, operand, LLVMIsAGlobalValue(constant) || LLVMIsAFunction(operand) ? BY_ADDRESS : how);
  }
}

static bool is_identifier_part(char c) {
  return c == '_' || c == '$' || c == '%' || c == '.' || isalnum((unsigned char)c);
}

static bool is_named_in_assembly(const walk *w, LLVMValueRef variable) {
  const char *name = wf_name_of(variable);
  const size_t length = strlen(name);
  WF_EACH (text, w->assembly)
    for (const char *at = length ? strstr(*text, name) : NULL; at; at = strstr(at + 1, name))
      if ((at == *text || !is_identifier_part(at[-1])) && !is_identifier_part(at[length])) return true;
  return false;
}

static bool is_movable(const walk *w, LLVMValueRef variable) {
  return wf_map_get(&w->seen, (uintptr_t)variable) == BY_CALLS && !is_named_in_assembly(w, variable);
}

// Walks back from the variables through constants and calls.
static void find_users(const walk *w, LLVMValueRef kernel, wf_reach *reach) {
  wf_map listed = {0};
  WF_VEC(LLVMValueRef) work = {0};
  WF_EACH (variable, reach->variables) WF_PUSH(w->arena, work, *variable);
  WF_PUSH(w->arena, reach->users, kernel);
  while (work.count)
    for (LLVMUseRef use = LLVMGetFirstUse(work.at[--work.count]); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);
      if (LLVMIsAInstruction(user)) user = wf_function_of(user);
      if (user == kernel || !(wf_map_get(&w->seen, (uintptr_t)user) & BY_CALLS) || wf_map_find(&listed, user))
        continue;
      wf_map_link(w->arena, &listed, user, user);
      WF_PUSH(w->arena, work, user);
      if (LLVMIsAFunction(user)) WF_PUSH(w->arena, reach->users, user);
    }
}

wf_reach wf_reach_of(wf_arena *arena, LLVMValueRef kernel) {
  walk w = {.arena = arena};
  note(&w, kernel, BY_CALLS);
  for (uint32_t i = 0; i < w.visits.count; ++i) {
    visit next = w.visits.at[i];
    (LLVMIsAFunction(next.value) ? walk_function : walk_constant)(&w, next.value, next.how);
  }

  wf_reach reach = {0};
  for (LLVMValueRef global = LLVMGetFirstGlobal(LLVMGetGlobalParent(kernel)); global;
       global = LLVMGetNextGlobal(global)) {
    if (!is_shared_variable(global) || !wf_map_get(&w.seen, (uintptr_t)global)) continue;
    reach.has_dynamic |= LLVMIsDeclaration(global);
    if (LLVMIsDeclaration(global)) continue;
    WF_PUSH(arena, reach.variables, global);
    if (!reach.immovable && !is_movable(&w, global)) reach.immovable = global;
  }
  find_users(&w, kernel, &reach);
  return reach;
}
