// Loads, stores, atomics and asynchronous copies.
#include "import/ptx/lowerings.h"

#include "support/math.h"

enum { MAX_VECTOR = 8, TICKET_BYTES = 16, TENSOR_MAP_BYTES = 128 };

static unsigned element_bits(const wf_instruction *instruction, const wf_op *value) {
  if (instruction->is_intrinsic) return value ? value->bits : instruction->result_bits;
  return wf_type_word(instruction, 0).bits;
}

WF_LOWERING(wf_lower_access) {
  bool stores = row->code == WF_OP_STORE;
  unsigned bits = element_bits(instruction, roles[WF_VALUE]);
  uint32_t count = stores ? instruction->operands.at[1].count : instruction->result_count;
  if (bits < 8 || !count || count > MAX_VECTOR) return false;
  wf_field fields[MAX_VECTOR];
  wf_op *values[MAX_VECTOR] = {0};
  for (uint32_t i = 0; i < count; ++i) {
    fields[i] = (wf_field){
        .offset = (uint64_t)i * bits / 8, .bits = bits, .is_real = wf_type_word(instruction, 0).is_real};
    if (stores) values[i] = wf_build_resize(builder, instruction->operands.at[1].values[i], bits, false);
  }
  uint64_t bytes = (uint64_t)count * bits / 8;
  // A 128-bit register holds only its low half.
  if (stores && bits > 64 && count == 1) {
    fields[count] = (wf_field){.offset = 8, .bits = 64};
    values[count++] = wf_build(builder, WF_OP_ARBITRARY, 64);
  }
  wf_build_access(builder, row->code, row->flags | wf_qualifier_flags(instruction), roles[WF_ADDRESS], bytes,
                  fields, values, count);
  for (uint32_t i = 0; !stores && i < count; ++i)
    wf_set_result(instruction, i,
                  wf_build_resize(builder, values[i], 64, wf_type_word(instruction, 0).is_signed));
  return true;
}

wf_opcode wf_combining_opcode(const wf_instruction *instruction) {
  static const struct {
    const char *word;
    wf_opcode if_unsigned, if_signed, if_real;
  } WORDS[] = {
      {"add", WF_OP_ADD, WF_OP_ADD, WF_OP_FADD},
      {"min", WF_OP_UMIN, WF_OP_SMIN, WF_OP_FMIN},
      {"max", WF_OP_UMAX, WF_OP_SMAX, WF_OP_FMAX},
      {"umin", WF_OP_UMIN, WF_OP_UMIN, WF_OP_UMIN},
      {"umax", WF_OP_UMAX, WF_OP_UMAX, WF_OP_UMAX},
      {"and", WF_OP_AND, WF_OP_AND, WF_OP_AND},
      {"or", WF_OP_OR, WF_OP_OR, WF_OP_OR},
      {"xor", WF_OP_XOR, WF_OP_XOR, WF_OP_XOR},
      {"exch", WF_OP_STORE, WF_OP_STORE, WF_OP_STORE},
      {"cas", WF_OP_EQ, WF_OP_EQ, WF_OP_EQ},
      {"inc", WF_OP_ULT, WF_OP_ULT, WF_OP_ULT},
  };
  wf_ptx_type type = wf_type_word(instruction, 0);
  type.is_real |= instruction->is_real;
  for (unsigned i = 0; i < WF_COUNT_OF(WORDS); ++i)
    if (wf_has_word(instruction, WORDS[i].word))
      return type.is_real                                  ? WORDS[i].if_real
             : type.is_signed || instruction->is_intrinsic ? WORDS[i].if_signed
                                                           : WORDS[i].if_unsigned;
  return WF_OP_OPAQUE;
}

WF_LOWERING(wf_lower_atomic) {
  unsigned bits = element_bits(instruction, roles[WF_VALUE]), count = wf_word_number(instruction, "v", 1);
  if (bits < 8) return false;
  wf_op *op = wf_build_operation(builder, instruction, row, roles);
  op->bits = (uint8_t)WF_MIN(bits, 64);
  op->number = (uint64_t)count * bits / 8;
  op->variant = (uint16_t)wf_combining_opcode(instruction);
  op->flags |= WF_STRONG;
  wf_set_result(instruction, 0, op);
  return true;
}

static void overwrite(wf_builder *builder, wf_op *address, wf_op *bytes, uint32_t flags) {
  wf_op *value = wf_build(builder, WF_OP_ARBITRARY, 8), *op = wf_build_effect(builder, WF_OP_FILL, 0);
  op->args[WF_ADDRESS] = address;
  op->args[WF_COUNT] = bytes;
  op->args[WF_VALUE] = value;
  op->flags |= flags;
}

// `discard` leaves its bytes undefined, and `tensormap.replace` counts as a write of the whole map.
WF_LOWERING(wf_lower_overwrite) {
  wf_op *bytes = roles[WF_COUNT] ? roles[WF_COUNT] : wf_build_constant(builder, 32, TENSOR_MAP_BYTES);
  overwrite(builder, roles[WF_ADDRESS], bytes, wf_qualifier_flags(instruction));
  return true;
}

// The warp makes one copy. Any lane may read any of it, and each is given a part to write.
WF_LOWERING(wf_lower_tensor_map_copy) {
  wf_build_access(builder, WF_OP_LOAD, WF_SHARED_ONLY, roles[WF_SOURCE], TENSOR_MAP_BYTES, NULL, NULL, 0);
  wf_op *part = wf_build_constant(builder, 32, TENSOR_MAP_BYTES / WF_WARP_SIZE);
  wf_op *offset = wf_build_binary(builder, WF_OP_MUL, wf_build_special(builder, WF_LANE), part);
  overwrite(builder, wf_build_offset(builder, roles[WF_ADDRESS], offset), part, WF_GLOBAL_ONLY);
  return true;
}

WF_LOWERING(wf_lower_map_rank) {
  wf_op *op = wf_build(builder, WF_OP_MAP_RANK, roles[WF_ADDRESS]->bits);
  op->args[WF_ADDRESS] = roles[WF_ADDRESS];
  op->args[WF_VALUE] = roles[WF_VALUE];
  op->guard = builder->guard;
  wf_set_result(instruction, 0, op);
  return true;
}

WF_LOWERING(wf_lower_small_copy) {
  if (instruction->is_intrinsic)
    roles[WF_COUNT] = wf_build_constant(builder, 32, wf_word_number(instruction, "", 16));
  wf_build_operation(builder, instruction, row, roles);
  return true;
}

static bool is_set(const wf_op *flag, uint64_t value) {
  return wf_is_constant(flag) && flag->number == value;
}

// An intrinsic ends in the mask, a cache hint, a flag for each, and for a tensor copy the CTA group.
static wf_op *multicast_mask(const wf_instruction *instruction, bool *pair) {
  uint32_t count = instruction->operands.count;
  if (!instruction->is_intrinsic) {
    uint32_t after = wf_has_word(instruction, "cache.hint") ? 2 : 1;
    return wf_has_word(instruction, "multicast") ? wf_operand_value(instruction, count - after) : NULL;
  }
  bool tensor = wf_has_word(instruction, "g2s") && !wf_has_word(instruction, "g2s.cta");
  if (!tensor && !wf_has_word(instruction, "global.to.shared.cluster")) return NULL;
  if (tensor) *pair = is_set(wf_operand_value(instruction, --count), 2);
  return is_set(wf_operand_value(instruction, count - 2), 1) ? wf_operand_value(instruction, count - 4)
                                                             : NULL;
}

WF_LOWERING(wf_lower_bulk_copy) {
  bool pair = false;
  if (row->flags & WF_WORK_TICKET) {
    roles[WF_COUNT] = wf_build_constant(builder, 32, TICKET_BYTES);
    if (wf_has_word(instruction, "multicast")) {
      wf_op *blocks = wf_build_special(builder, WF_CLUSTER_SIZE);
      wf_op *bit = wf_build_binary(builder, WF_OP_SHL, wf_build_constant(builder, 32, 1), blocks);
      roles[WF_MASK] = wf_build_immediate(builder, WF_OP_SUB, bit, 1);
    }
  } else {
    roles[WF_MASK] = multicast_mask(instruction, &pair);
  }
  wf_op *op = wf_build_operation(builder, instruction, row, roles);
  if (pair) op->flags |= WF_PAIR;
  return true;
}

WF_LOWERING(wf_lower_async_store) {
  uint64_t bytes =
      (uint64_t)instruction->operands.at[1].count * element_bits(instruction, roles[WF_VALUE]) / 8;
  roles[WF_COUNT] = wf_build_constant(builder, 32, bytes);
  roles[WF_VALUE] = NULL;
  wf_build_operation(builder, instruction, row, roles);
  return bytes != 0;
}
