// Every use that one function makes of shared variables: the proof that a map keeps the program's meaning.
#ifndef WF_PACK_BANK_USES_H
#define WF_PACK_BANK_USES_H

#include "support/map.h"
#include "support/vec.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

// The address of a load, a store, an atomic, a short copy or fill, or an instruction of bank_instructions.h.
typedef struct wf_pointer_use {
  LLVMValueRef instruction;
  unsigned operand;
} wf_pointer_use;

typedef struct wf_variable_uses {
  LLVMValueRef variable;
  WF_VEC(wf_pointer_use) accesses;
  unsigned grain;       // the widest of them
  const char *obstacle; // such as "its address is compared"; null if they are all its uses
  uint32_t leader;      // the first of the variables that some pointer may point into as well
} wf_variable_uses;

typedef struct wf_uses {
  wf_variable_uses *variables;
  uint32_t count;
  wf_map
      owners; // of each pointer or 32-bit address: one more than the first variable that it was reached from
  WF_VEC(LLVMValueRef) calls; // that hand one of them to a function with a body
} wf_uses;

// The function must have no unreachable block. Its callees are not looked into.
wf_uses wf_find_uses(wf_arena *arena, LLVMValueRef function, const LLVMValueRef *variables, uint32_t count);
// Gives two variables, and all that share a leader with either, one leader.
void wf_unite_variables(const wf_uses *uses, uint32_t a, uint32_t b);

// The least that a load, store, copy or fill promises of its pointers. Zero for anything else.
unsigned wf_access_alignment(LLVMValueRef instruction);
uint64_t wf_access_bytes(LLVMValueRef instruction);
// The width of the machine's accesses that it consists of.
unsigned wf_access_width(LLVMValueRef instruction);
// Whether it is an intrinsic or inline PTX that is no copy or fill.
bool wf_is_row_access(LLVMValueRef instruction);
// The opcode of an instruction or a constant expression, or zero.
unsigned wf_opcode_of(LLVMValueRef value);

#endif
