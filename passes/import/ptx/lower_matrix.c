// The footprints of ldmatrix, wmma, wgmma and tcgen05, as their qualifiers give them.
#include "import/ptx/lowerings.h"

#include "support/math.h"

#include <ctype.h>

typedef struct shape {
  unsigned m, n, k;
} shape;

// Reads numbers that each follow one of `letters`, as in "m16n8k8" or ".32x32b".
static bool read_numbers(const char *text, const char *letters, unsigned *numbers) {
  for (; *letters; ++letters) {
    if (*text != *letters || !isdigit((unsigned char)text[1])) return false;
    char *end = NULL;
    unsigned long number = strtoul(text + 1, &end, 10);
    *numbers++ = (unsigned)number;
    if (!number || number > 512) return false;
    text = end;
  }
  return true;
}

static bool find_numbers(const wf_instruction *instruction, const char *letters, unsigned *numbers) {
  for (const char *at = instruction->name; *at; ++at)
    if (read_numbers(at, letters, numbers)) return true;
  return false;
}

static bool find_shape(const wf_instruction *instruction, shape *result) {
  unsigned numbers[3];
  if (!find_numbers(instruction, "mnk", numbers)) return false;
  *result = (shape){numbers[0], numbers[1], numbers[2]};
  return true;
}

WF_LOWERING(wf_lower_matrix) {
  wf_op *op = wf_build_operation(builder, instruction, row, roles);
  unsigned matrices = wf_word_number(instruction, "x", 1) * (wf_has_word(instruction, "m16n16") ? 2 : 1);
  op->variant = (uint16_t)WF_MIN(matrices, 4);
  // Which lane moves which bytes is known only for this shape.
  if (!wf_has_word(instruction, "m8n8")) op->flags |= WF_WHOLE;
  return true;
}

WF_LOWERING(wf_lower_tile) {
  shape size;
  unsigned bits = wf_type_word(instruction, 0).bits;
  if (!find_shape(instruction, &size) || !bits) return false;
  unsigned rows = wf_has_word(instruction, "b") ? size.k : size.m;
  unsigned columns = wf_has_word(instruction, "a") ? size.k : size.n;
  bool by_column = wf_has_word(instruction, "col");
  unsigned line = by_column ? rows : columns;
  if (instruction->is_intrinsic)
    roles[WF_COUNT] = wf_has_word(instruction, "stride")
                          ? wf_operand_value(instruction, instruction->operands.count - 1)
                          : NULL;
  wf_op *stride = roles[WF_COUNT] ? roles[WF_COUNT] : wf_build_constant(builder, 32, line);
  roles[WF_COUNT] =
      wf_build_immediate(builder, WF_OP_LSHR, wf_build_immediate(builder, WF_OP_MUL, stride, bits), 3);
  wf_op *op = wf_build_operation(builder, instruction, row, roles);
  op->variant = (uint16_t)(by_column ? columns : rows);
  op->number = WF_MAX(line * bits / 8, 1);
  return true;
}

static uint64_t flag_from_end(const wf_instruction *instruction, uint32_t position) {
  const wf_op *flag = wf_operand_value(instruction, instruction->operands.count - position);
  return wf_is_constant(flag) && flag->number;
}

WF_LOWERING(wf_lower_wgmma) {
  shape size;
  if (!find_shape(instruction, &size)) return false;
  bool in_registers = instruction->operands.at[0].count > 1;
  unsigned element_bits = wf_type_word(instruction, 1).bits;
  uint64_t descriptor = (uint64_t)size.m / 16 << WF_MMA_M_SHIFT | (uint64_t)size.n / 8 << WF_MMA_N_SHIFT;
  // Only 16-bit operands can be transposed, by the last immediates.
  if (element_bits == 16) descriptor |= flag_from_end(instruction, 1) << WF_MMA_B_TRANSPOSED;
  if (element_bits == 16 && !in_registers) descriptor |= flag_from_end(instruction, 2) << WF_MMA_A_TRANSPOSED;
  if (in_registers) roles[WF_SOURCE] = NULL;
  roles[WF_COUNT] = wf_build_constant(builder, 32, descriptor);
  wf_build_operation(builder, instruction, row, roles)->number = WF_MAX(element_bits / 8, 1);
  return true;
}

static wf_op *build_tensor(wf_builder *builder, wf_instruction *instruction, const wf_operation *row,
                           wf_op *const roles[WF_ROLES]) {
  wf_program *program = builder->program;
  if (!program->tensor_memory) {
    program->tensor_memory =
        wf_add_object(program->arena, &program->objects, WF_SPACE_TENSOR, "tensor memory");
    program->tensor_memory->size = (uint64_t)WF_TENSOR_ROWS * WF_TENSOR_COLUMNS;
  }
  return wf_build_operation(builder, instruction, row, roles);
}

WF_LOWERING(wf_lower_tensor) {
  build_tensor(builder, instruction, row, roles);
  return true;
}

WF_LOWERING(wf_lower_tensor_move) {
  unsigned size[2]; // lanes and bits
  if (!find_numbers(instruction, ".x", size)) return false;
  bool packed = instruction->is_intrinsic ? flag_from_end(instruction, 1) : wf_has_word(instruction, "16b");
  uint64_t columns =
      (uint64_t)wf_word_number(instruction, "x", 1) * WF_MAX(size[1] / 32, 1) * (packed ? 2 : 1);
  wf_op *second_half = wf_has_word(instruction, "16x32bx2") ? roles[WF_SOURCE] : NULL;
  roles[WF_SOURCE] = NULL;
  roles[WF_COUNT] = wf_build_constant(builder, 32, size[0]);
  build_tensor(builder, instruction, row, roles)->number = columns;
  if (second_half) {
    roles[WF_ADDRESS] = wf_build_offset(builder, roles[WF_ADDRESS], second_half);
    build_tensor(builder, instruction, row, roles)->number = columns;
  }
  return true;
}

// An intrinsic ends in its kind, CTA group and collector; the block-scaled ones name their kind instead.
WF_LOWERING(wf_lower_tensor_mma) {
  wf_op *op = build_tensor(builder, instruction, row, roles);
  const wf_op *group = wf_operand_value(instruction, instruction->operands.count - 2);
  const wf_op *kind = wf_operand_value(instruction, instruction->operands.count - 3);
  bool immediates = instruction->is_intrinsic && !wf_has_word(instruction, "ws");
  if (immediates && wf_is_constant(group) && group->number == 2) op->flags |= WF_PAIR;
  if (instruction->operands.at[1].is_address) op->flags |= WF_FROM_TENSOR;
  bool by_number = immediates && !wf_has_word(instruction, "block.scale") && wf_is_constant(kind);
  bool half = by_number ? kind->number == 0 : wf_has_word(instruction, "f16");
  bool word = by_number ? kind->number == 1 : wf_has_word(instruction, "tf32");
  op->number = word ? 4 : half ? 2 : 1;
  return true;
}

WF_LOWERING(wf_lower_tensor_copy) {
  unsigned size[2] = {128, 256}; // rows and bits; a shift has no shape
  if (roles[WF_SOURCE] && !find_numbers(instruction, ".x", size)) return false;
  roles[WF_COUNT] = wf_build_constant(builder, 32, size[0]);
  build_tensor(builder, instruction, row, roles)->number = WF_MAX(size[1] / 32, 1);
  return true;
}
