// The operands of the instruction that a thread is running.
#ifndef EX_MACHINE_VALUES_H
#define EX_MACHINE_VALUES_H

#include "machine/memory.h"

// Of an operand that is neither a register nor a number.
uint64_t ex_named_value(ex_thread *thread, const ex_operand *operand);

static inline uint64_t ex_truncate(uint64_t value, unsigned bits) {
  return bits < 64 ? value & ~(UINT64_MAX << bits) : value;
}

// Widens to 64 bits as the type's signedness says.
static inline uint64_t ex_extend(uint64_t value, ex_type type) {
  const uint64_t sign = type.kind == 's' ? 1ULL << (type.bits - 1) : 0;
  return (ex_truncate(value, type.bits) ^ sign) - sign;
}

static inline uint64_t ex_value(ex_thread *thread, const ex_operand *operand) {
  if (operand->kind == EX_REGISTER)
    return (thread->registers[operand->index] + operand->offset) ^ operand->negated;
  return operand->offset + (operand->kind == EX_NUMBER ? 0 : ex_named_value(thread, operand));
}

static inline void ex_assign(ex_thread *thread, const ex_operand *operand, uint64_t value) {
  if (operand->kind == EX_REGISTER) thread->registers[operand->index] = ex_truncate(value, operand->bits);
}

static inline uint64_t ex_raw(ex_thread *thread, uint32_t position) {
  return ex_value(thread, ex_operand_at(thread->now, position));
}

static inline uint32_t ex_u32(ex_thread *thread, uint32_t position) {
  return (uint32_t)ex_raw(thread, position);
}

// As the instruction's type.
static inline uint64_t ex_typed(ex_thread *thread, uint32_t position) {
  return ex_extend(ex_raw(thread, position), thread->now->form->type);
}

static inline void ex_set(ex_thread *thread, uint64_t value) {
  ex_assign(thread, ex_operand_at(thread->now, 0), value);
}

// For a destination written `value|flag`, where the flag is optional.
void ex_set_pair(ex_thread *thread, uint64_t value, bool flag);
// The naturally aligned bytes that an operand addresses in the instruction's state space.
ex_span ex_addressed(ex_thread *thread, uint32_t position, uint32_t size);

static inline bool ex_has(const ex_thread *thread, ex_modifier modifier) {
  return thread->now->form->has[modifier];
}

#endif
