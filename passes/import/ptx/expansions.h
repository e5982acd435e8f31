// Instructions that only compute, each spelt out in the program's own arithmetic.
#ifndef WF_IMPORT_PTX_EXPANSIONS_H
#define WF_IMPORT_PTX_EXPANSIONS_H

#include "import/ptx/instruction.h"

// The first three operands, brought to the instruction's type. Those that it lacks are null.
typedef struct wf_inputs {
  wf_builder *builder;
  wf_instruction *instruction;
  wf_ptx_type type;
  wf_op *a, *b, *c;
} wf_inputs;

// Returns the first result, or null for a form that it does not cover.
typedef wf_op *wf_expansion(const wf_inputs *in);

// expand_bits.c
wf_expansion wf_expand_move, wf_expand_extract, wf_expand_insert, wf_expand_mask, wf_expand_extend;
wf_expansion wf_expand_highest_bit, wf_expand_funnel, wf_expand_permute, wf_expand_byte_swap;
wf_expansion wf_expand_truth_table;

// expand_addresses.c
wf_expansion wf_expand_address, wf_expand_pointer_mask, wf_expand_space_test, wf_expand_rank;
wf_expansion wf_expand_ticket;

static inline bool wf_says(const wf_inputs *in, const char *words) {
  return wf_has_word(in->instruction, words);
}

static inline wf_op *wf_apply(const wf_inputs *in, wf_opcode code, wf_op *a, wf_op *b) {
  return wf_build_binary(in->builder, code, a, b);
}

static inline wf_op *wf_apply_number(const wf_inputs *in, wf_opcode code, wf_op *a, uint64_t b) {
  return wf_build_immediate(in->builder, code, a, b);
}

// A constant of the instruction's type.
static inline wf_op *wf_number(const wf_inputs *in, uint64_t value) {
  return wf_build_constant(in->builder, in->type.bits, value);
}

// An operand that has a width of its own.
static inline wf_op *wf_operand_as(const wf_inputs *in, uint32_t index, unsigned bits) {
  return wf_build_resize(in->builder, wf_operand_value(in->instruction, index), bits, false);
}

// The low `length` bits of `value`, extended as the instruction's type says.
wf_op *wf_extend_field(const wf_inputs *in, wf_op *value, wf_op *length);

#endif
