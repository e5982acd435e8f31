#include "analysis/effects.h"

#include "ir/llvm.h"

static bool writes_only_stack(const wf_facts *facts, const wf_op *pointer) {
  const wf_object_set *targets = wf_pointees(facts, pointer);
  WF_EACH_OBJECT (object, targets, &facts->program->objects)
    if (object->space != WF_SPACE_PRIVATE) return false;
  return !wf_set_is_empty(targets);
}

static bool has_effect(const wf_facts *facts, const wf_op *op) {
  if (op->code == WF_OP_UNKNOWN || wf_is_synchronisation(op->code)) return true;
  if (!wf_is_plain_access(op->code)) return wf_is_access(op->code);
  const wf_op *pointer = wf_written_pointer(op);
  return pointer && !writes_only_stack(facts, pointer);
}

// Surfaces are not checked, so the program has no operation for these.
static bool writes_surface(LLVMValueRef instruction) {
  LLVMValueRef code = LLVMIsACallInst(instruction) ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
  size_t length = 0;
  const char *text = code ? LLVMGetInlineAsmAsmString(code, &length) : "";
  return strstr(text, "sust.") || strstr(text, "sured.");
}

bool wf_has_effects(const wf_facts *facts) {
  WF_EACH (block, facts->program->blocks)
    WF_EACH (op, (*block)->ops)
      if (has_effect(facts, *op)) return true;
  WF_EACH_BLOCK (block, facts->program->copy)
    WF_EACH_INSTRUCTION (instruction, block)
      if (writes_surface(instruction)) return true;
  return false;
}
