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
  wf_build_operation(builder, instruction, row, roles)->number =
      WF_MIN(WF_MAX(element_bits / 8, 1), 4) | (wf_has_word(instruction, "sp") ? WF_MMA_SPARSE : 0);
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

// An immediate of an intrinsic, counted from the end. UINT64_MAX if there is none.
static uint64_t immediate_from_end(const wf_instruction *instruction, uint32_t position) {
  const wf_op *value = wf_operand_value(instruction, instruction->operands.count - position);
  return instruction->is_intrinsic && wf_is_constant(value) ? value->number : UINT64_MAX;
}

// The intrinsics of tcgen05.mma end in:
//   plain                 kind, CTA group, collector
//   block_scale           CTA group, collector
//   disable_output_lane   kind, collector
//   ws                    kind, buffer, collector
static unsigned element_bytes(const wf_instruction *instruction) {
  enum { KIND_F16, KIND_TF32 };
  if (wf_has_word(instruction, "block.scale")) return 1;
  uint64_t kind = immediate_from_end(instruction, wf_has_word(instruction, "disable.output.lane") ? 2 : 3);
  if (kind == KIND_TF32 || wf_has_word(instruction, "tf32")) return 4;
  return kind == KIND_F16 || wf_has_word(instruction, "f16") ? 2 : 1;
}

static bool has_pair_immediate(const wf_instruction *instruction) {
  if (wf_has_word(instruction, "ws") || wf_has_word(instruction, "disable.output.lane")) return false;
  return immediate_from_end(instruction, 2) == 2;
}

static bool read_from_tensor(wf_builder *builder, const wf_op *product, wf_op *address, wf_mma_form what) {
  if (!address) return false;
  wf_op *op = wf_build_effect(builder, WF_OP_MMA, 0);
  op->variant = product->variant;
  op->flags = (product->flags & ~WF_PLACE) | WF_FROM_TENSOR;
  op->number = product->number | what;
  op->args[WF_SOURCE] = address;
  op->args[WF_COUNT] = product->args[WF_COUNT];
  return true;
}

// PTX:        d, a, b, {metadata}, descriptor, {scales of a, scales of b}, enable
// intrinsic:  d, a, b, descriptor, enable, {metadata}, {scales of a, scales of b}
WF_LOWERING(wf_lower_tensor_mma) {
  bool sparse = wf_has_word(instruction, "sp");
  wf_op *op = build_tensor(builder, instruction, row, roles);
  if (has_pair_immediate(instruction)) op->flags |= WF_PAIR;
  if (instruction->operands.at[1].is_address) op->flags |= WF_FROM_TENSOR;
  op->number = element_bytes(instruction) | (sparse ? WF_MMA_SPARSE : 0) |
               (wf_has_word(instruction, "ws") ? WF_MMA_WEIGHT_STATIONARY : 0);
  uint32_t metadata = instruction->is_intrinsic ? 5 : 3,
           scales = (instruction->is_intrinsic ? 5 : 4) + sparse;
  if (sparse && !read_from_tensor(builder, op, wf_operand_value(instruction, metadata), WF_MMA_METADATA))
    return false;
  if (!wf_has_word(instruction, "block.scale")) return true;
  return read_from_tensor(builder, op, wf_operand_value(instruction, scales), WF_MMA_SCALES_OF_A) &&
         read_from_tensor(builder, op, wf_operand_value(instruction, scales + 1), WF_MMA_SCALES_OF_B);
}

WF_LOWERING(wf_lower_tensor_copy) {
  unsigned size[2] = {128, 256}; // rows and bits; a shift has no shape
  if (roles[WF_SOURCE] && !find_numbers(instruction, ".x", size)) return false;
  roles[WF_COUNT] = wf_build_constant(builder, 32, size[0]);
  build_tensor(builder, instruction, row, roles)->number = WF_MAX(size[1] / 32, 1);
  return true;
}
