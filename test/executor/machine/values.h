// The operands of the instruction that a thread is running.
#ifndef EX_MACHINE_VALUES_H
#define EX_MACHINE_VALUES_H

#include "machine/memory.h"

uint64_t ex_truncate(uint64_t value, unsigned bits);
// Widens to 64 bits as the type's signedness says.
uint64_t ex_extend(uint64_t value, ex_type type);
uint64_t ex_value(ex_thread *thread, const ex_operand *operand);
void ex_assign(ex_thread *thread, const ex_operand *operand, uint64_t value);

uint64_t ex_raw(ex_thread *thread, uint32_t position);
uint32_t ex_u32(ex_thread *thread, uint32_t position);
// As the instruction's type.
uint64_t ex_typed(ex_thread *thread, uint32_t position);
void ex_set(ex_thread *thread, uint64_t value);
// For a destination written `value|flag`, where the flag is optional.
void ex_set_pair(ex_thread *thread, uint64_t value, bool flag);
// The naturally aligned bytes that an operand addresses in the instruction's state space.
ex_span ex_addressed(ex_thread *thread, uint32_t position, uint32_t size);

static inline bool ex_has(const ex_thread *thread, ex_modifier modifier) {
  return thread->now->form->has[modifier];
}

#endif
