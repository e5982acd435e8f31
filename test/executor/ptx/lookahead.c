#include "ptx/lookahead.h"

#include <string.h>

static bool starts_with(const ex_instruction *instruction, const char *prefix) {
  return strncmp(instruction->form->text, prefix, strlen(prefix)) == 0;
}

static bool reads(const ex_instruction *instruction, const ex_operand *value) {
  for (uint32_t i = 1; i < instruction->operands.size; ++i) {
    const ex_operand *operand = ex_operand_at(instruction, i);
    for (uint32_t j = 0; j < ex_member_count(operand); ++j)
      if (ex_member(operand, j)->kind == EX_REGISTER && ex_member(operand, j)->index == value->index)
        return true;
  }
  return false;
}

bool ex_decides_branch(const ex_instruction *load) {
  const ex_operand *value = ex_operand_at(load, 0);
  for (const ex_instruction *next = load + 1; !starts_with(next, "bra") && !starts_with(next, "ret");
       ++next) {
    if (!reads(next, value)) continue;
    if (starts_with(next, "setp")) return true;
    if (starts_with(next, "and") || starts_with(next, "cvt")) value = ex_operand_at(next, 0);
  }
  return false;
}

static bool is_read_at_once(const ex_instruction *load, const ex_operand *value) {
  for (const ex_instruction *next = load + 1;; ++next) {
    if (reads(next, value)) return true;
    if (starts_with(next, "bar") || starts_with(next, "mbarrier") || starts_with(next, "ret") ||
        (starts_with(next, "tcgen05") && !starts_with(next, "tcgen05.ld")))
      return false;
  }
}

bool ex_is_consumed_at_once(const ex_instruction *load) {
  const ex_operand *values = ex_operand_at(load, 0);
  for (uint32_t i = 0; i < ex_member_count(values); ++i)
    if (!is_read_at_once(load, ex_member(values, i))) return false;
  return true;
}
