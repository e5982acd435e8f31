// Conveniences over llvm-c.
#ifndef WF_IR_LLVM_H
#define WF_IR_LLVM_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <string.h>

#define WF_EACH_BLOCK(block, function)                                                                       \
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                                    \
       (block) = LLVMGetNextBasicBlock(block))
#define WF_EACH_INSTRUCTION(instruction, block)                                                              \
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                               \
       (instruction) = LLVMGetNextInstruction(instruction))

// NVPTX address spaces.
enum {
  WF_ADDRSPACE_GLOBAL = 1,
  WF_ADDRSPACE_SHARED = 3,
  WF_ADDRSPACE_CONSTANT = 4,
  WF_ADDRSPACE_TENSOR = 6,
  WF_ADDRSPACE_CLUSTER = 7,
};

static inline const char *wf_name_of(LLVMValueRef value) {
  size_t length = 0;
  const char *name = LLVMGetValueName2(value, &length);
  return length ? name : "";
}

static inline bool wf_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline LLVMValueRef wf_function_of(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

// The function that an instruction calls directly, or null.
static inline LLVMValueRef wf_callee_of(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

static inline unsigned wf_attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static inline unsigned wf_invariant_kind(LLVMValueRef value) {
  return LLVMGetMDKindIDInContext(LLVMGetValueContext(value), "invariant.load", sizeof "invariant.load" - 1);
}

// What __ldg compiles to.
static inline bool wf_is_invariant_load(LLVMValueRef instruction) {
  return LLVMIsALoadInst(instruction) && LLVMGetMetadata(instruction, wf_invariant_kind(instruction));
}

// The value of a function's string attribute, or null.
static inline const char *wf_string_attribute(LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, (unsigned)strlen(name));
  unsigned length = 0;
  return attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
}

#endif
