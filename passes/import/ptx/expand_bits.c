// Instructions that move bits about. The program's shifts give zero, or the sign, for any amount that is too
// large, as PTX's do.
#include "import/ptx/expansions.h"

#include "support/math.h"

static wf_op *low_bits(const wf_inputs *in, wf_op *count) {
  return wf_apply_number(in, WF_OP_SUB, wf_apply(in, WF_OP_SHL, wf_number(in, 1), count), 1);
}

static wf_op *low_byte(const wf_inputs *in, uint32_t index) {
  return wf_apply_number(in, WF_OP_AND, wf_operand_as(in, index, in->type.bits), UINT8_MAX);
}

// A count of bits, under `.clamp` or else `.wrap`.
static wf_op *bounded(const wf_inputs *in, wf_op *count) {
  return wf_apply_number(in, wf_says(in, "clamp") ? WF_OP_UMIN : WF_OP_UREM, count, in->type.bits);
}

wf_op *wf_extend_field(const wf_inputs *in, wf_op *value, wf_op *length) {
  if (!in->type.is_signed) return wf_apply(in, WF_OP_AND, value, low_bits(in, length));
  wf_op *spare = wf_apply(in, WF_OP_SUB, wf_number(in, in->type.bits),
                          wf_apply_number(in, WF_OP_UMIN, length, in->type.bits));
  return wf_apply(in, WF_OP_ASHR, wf_apply(in, WF_OP_SHL, value, spare), spare);
}

// `mov.b64 d, {lo, hi}` and `mov.b64 {lo, hi}, a`. A 128-bit register holds only its low half.
wf_op *wf_expand_move(const wf_inputs *in) {
  wf_builder *builder = in->builder;
  const wf_operand *source = &in->instruction->operands.at[0];
  unsigned parts = in->instruction->result_count, width = in->type.bits / WF_MAX(parts, source->count);
  if (!width) return NULL;
  wf_op *whole = source->count == 1 ? in->a : wf_number(in, 0);
  for (uint32_t i = 0; source->count > 1 && i < source->count; ++i) {
    wf_op *part = wf_build_resize(builder, source->values[i], width, false);
    part = wf_build_resize(builder, part, in->type.bits, false);
    whole = wf_apply(in, WF_OP_OR, whole, wf_apply_number(in, WF_OP_SHL, part, (uint64_t)i * width));
  }
  for (uint32_t i = 1; i < parts; ++i) {
    wf_op *part = i * width < 64 ? wf_apply_number(in, WF_OP_LSHR, whole, (uint64_t)i * width)
                                 : wf_build(builder, WF_OP_ARBITRARY, 64);
    wf_set_result(in->instruction, i, wf_build_resize(builder, part, width, false));
  }
  return parts > 1 ? wf_build_resize(builder, whole, width, false) : whole;
}

// bfe d, value, position, length
wf_op *wf_expand_extract(const wf_inputs *in) {
  wf_op *shifted = wf_apply(in, in->type.is_signed ? WF_OP_ASHR : WF_OP_LSHR, in->a, low_byte(in, 1));
  return wf_extend_field(in, shifted, low_byte(in, 2));
}

// bfi d, field, base, position, length
wf_op *wf_expand_insert(const wf_inputs *in) {
  wf_op *position = low_byte(in, 2), *mask = wf_apply(in, WF_OP_SHL, low_bits(in, low_byte(in, 3)), position);
  wf_op *field = wf_apply(in, WF_OP_AND, wf_apply(in, WF_OP_SHL, in->a, position), mask);
  wf_op *rest = wf_apply(in, WF_OP_AND, in->b, wf_apply_number(in, WF_OP_XOR, mask, UINT64_MAX));
  return wf_apply(in, WF_OP_OR, rest, field);
}

// bmsk d, position, length
wf_op *wf_expand_mask(const wf_inputs *in) {
  wf_op *ones = low_bits(in, bounded(in, in->b));
  return wf_apply(in, WF_OP_SHL, ones, bounded(in, in->a));
}

// szext d, value, length
wf_op *wf_expand_extend(const wf_inputs *in) { return wf_extend_field(in, in->a, bounded(in, in->b)); }

// The highest bit that is no sign bit, or -1. The intrinsic has `.shiftamt` as a flag.
wf_op *wf_expand_highest_bit(const wf_inputs *in) {
  if (in->b && !wf_is_constant(in->b)) return NULL;
  wf_op *value = in->a;
  if (in->type.is_signed)
    value = wf_apply(in, WF_OP_XOR, value, wf_apply_number(in, WF_OP_ASHR, value, in->type.bits - 1));
  wf_op *zeros = wf_apply(in, WF_OP_CLZ, value, NULL);
  bool as_shift = in->b ? in->b->number != 0 : wf_says(in, "shiftamt");
  if (!as_shift) return wf_apply(in, WF_OP_SUB, wf_number(in, in->type.bits - 1), zeros);
  wf_op *none = wf_apply_number(in, WF_OP_EQ, value, 0);
  return wf_build_select(in->builder, none, wf_number(in, UINT64_MAX), zeros);
}

// PTX's shf takes the low word first, and LLVM's fshl and fshr the high one.
wf_op *wf_expand_funnel(const wf_inputs *in) {
  bool high_first = in->instruction->is_intrinsic, left = wf_says(in, "fshl") || wf_says(in, "l");
  wf_op *amount = bounded(in, in->c), *rest = wf_apply(in, WF_OP_SUB, wf_number(in, in->type.bits), amount);
  wf_op *high = wf_apply(in, WF_OP_SHL, high_first ? in->a : in->b, left ? amount : rest);
  wf_op *low = wf_apply(in, WF_OP_LSHR, high_first ? in->b : in->a, left ? rest : amount);
  return wf_apply(in, WF_OP_OR, high, low);
}

// A mode has four selectors, among which the last operand chooses. Intrinsics leave out an unused source.
wf_op *wf_expand_permute(const wf_inputs *in) {
  static const struct {
    const char *word;
    uint64_t selectors;
  } MODES[] = {
      {"f4e", 0x6543543243213210}, {"b4e", 0x0123701267015670}, {"rc8", 0x3333222211110000},
      {"ecl", 0x3333322232113210}, {"ecr", 0x3210221011100000}, {"rc16", 0x3232101032321010},
  };
  wf_builder *builder = in->builder;
  if (in->type.bits != 32) return NULL;
  wf_op *selector = in->c ? in->c : in->b;
  for (unsigned i = 0; i < WF_COUNT_OF(MODES); ++i) {
    if (!wf_says(in, MODES[i].word)) continue;
    wf_op *choice = wf_build_resize(builder, wf_apply_number(in, WF_OP_AND, selector, 3), 64, false);
    wf_op *shift = wf_apply_number(in, WF_OP_MUL, choice, 16);
    selector = wf_apply(in, WF_OP_LSHR, wf_build_constant(builder, 64, MODES[i].selectors), shift);
    selector = wf_build_resize(builder, selector, 32, false);
  }
  return wf_build_arithmetic(builder, WF_OP_PERMUTE, 32, in->a, in->c ? in->b : in->a, selector);
}

wf_op *wf_expand_byte_swap(const wf_inputs *in) {
  if (in->type.bits != 32) return NULL;
  return wf_build_arithmetic(in->builder, WF_OP_PERMUTE, 32, in->a, in->a, wf_number(in, 0x0123));
}

// lop3, in algebraic normal form: an exclusive or of products. Bit 4a + 2b + c of the table is the result.
wf_op *wf_expand_truth_table(const wf_inputs *in) {
  const wf_op *table = wf_operand_value(in->instruction, 3);
  if (!wf_is_constant(table)) return NULL;
  uint64_t terms = table->number;
  terms ^= (terms & 0x55) << 1;
  terms ^= (terms & 0x33) << 2;
  terms ^= (terms & 0x0F) << 4;
  wf_op *factors[] = {in->c, in->b, in->a}, *sum = wf_number(in, terms & 1 ? UINT64_MAX : 0);
  for (unsigned term = 1; term < 8; ++term) {
    wf_op *product = NULL;
    for (unsigned i = 0; terms >> term & 1 && i < 3; ++i)
      if (term >> i & 1) product = product ? wf_apply(in, WF_OP_AND, product, factors[i]) : factors[i];
    if (product) sum = wf_apply(in, WF_OP_XOR, sum, product);
  }
  return sum;
}
