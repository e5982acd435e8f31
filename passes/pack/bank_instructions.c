// `ldmatrix`, `stmatrix` and `cp.async` take one address from each lane, so a map with a grain of 16 bytes
// suits them. Inline PTX must be that instruction alone, with nothing added to the address:
//
//     asm("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" ...);      // understood
//     asm("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1+128];" ...);  // not
#include "pack/bank_instructions.h"

#include "ir/llvm.h"
#include "support/arena.h"

#include <ctype.h>
#include <stdlib.h>

static const char SPACE[] = " \t\r\n";

// Intrinsics have the same names as instructions. Every shape of a matrix has rows of 16 bytes.
static bool moves_one_row(const char *name) {
  return wf_starts_with(name, "ldmatrix.") || wf_starts_with(name, "stmatrix.") ||
         wf_starts_with(name, "cp.async.ca.shared") || wf_starts_with(name, "cp.async.cg.shared");
}

static bool is_one_statement(const char *text) {
  const char *end = strchr(text, ';');
  return end && !end[1 + strspn(end + 1, SPACE)] && !strchr(text, '/') && !strstr(text, "${");
}

static unsigned count_mentions(const char *text, unsigned long number) {
  unsigned count = 0;
  for (const char *at = strchr(text, '$'); at; at = strchr(at + 1, '$'))
    count += isdigit((unsigned char)at[1]) && strtoul(at + 1, NULL, 10) == number;
  return count;
}

// Whether the first brackets hold this operand and nothing else.
static bool is_first_address(const char *text, unsigned long number) {
  const char *at = strchr(text, '[');
  if (!at) return false;
  at += 1 + strspn(at + 1, SPACE);
  if (*at != '$' || !isdigit((unsigned char)at[1])) return false;
  char *end = NULL;
  return strtoul(at + 1, &end, 10) == number && end[strspn(end, SPACE)] == ']';
}

static bool is_row_address_in(wf_arena *arena, LLVMValueRef code, unsigned operand) {
  size_t length = 0;
  const char *text = LLVMGetInlineAsmAsmString(code, &length);
  text = wf_copy_string(arena, text, length);
  text += strspn(text, SPACE);
  const char *constraints = LLVMGetInlineAsmConstraintString(code, &length);
  if (memchr(constraints, '*', length) || !moves_one_row(text) || !is_one_statement(text)) return false;
  if (!strstr(text, ".shared")) return false;
  unsigned long number = operand; // outputs are numbered first
  for (size_t i = 0; i < length; ++i) number += constraints[i] == '=';
  return is_first_address(text, number) && count_mentions(text, number) == 1;
}

bool wf_is_row_address(LLVMValueRef call, unsigned operand) {
  static const char PREFIX[] = "llvm.nvvm.";
  LLVMValueRef callee = LLVMGetCalledValue(call);
  if (!LLVMIsAInlineAsm(callee))
    return operand == 0 && wf_starts_with(wf_name_of(callee), PREFIX) &&
           moves_one_row(wf_name_of(callee) + strlen(PREFIX));
  // A generic pointer is no shared address.
  if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, operand))) != LLVMIntegerTypeKind) return false;
  wf_arena arena = {0};
  const bool is_address = is_row_address_in(&arena, callee, operand);
  wf_arena_free(&arena);
  return is_address;
}
