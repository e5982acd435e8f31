// What indices and predicates are computed with is exact. The rest becomes an opaque function of its
// operands.
#include "import/ptx/arithmetic.h"

#include "support/math.h"

// Operands brought to the instruction's type.
typedef struct inputs {
  wf_builder *builder;
  wf_instruction *instruction;
  wf_ptx_type type;
  wf_op *a, *b, *c;
} inputs;

// Each returns null for a form that it does not cover.
typedef wf_op *(*expansion)(const inputs *in);

static wf_op *binary(const inputs *in, wf_opcode code, wf_op *a, wf_op *b) {
  return wf_build_binary(in->builder, code, a, b);
}

static wf_op *immediate(const inputs *in, wf_opcode code, wf_op *a, uint64_t b) {
  return wf_build_immediate(in->builder, code, a, b);
}

static wf_op *constant(const inputs *in, uint64_t value) {
  return wf_build_constant(in->builder, in->type.bits, value);
}

static wf_op *low_bits(const inputs *in, wf_op *count) {
  return immediate(in, WF_OP_SUB, binary(in, WF_OP_SHL, constant(in, 1), count), 1);
}

static wf_op *expand_move(const inputs *in) {
  const wf_operand *source = &in->instruction->operands.at[0];
  unsigned parts = in->instruction->result_count, width = in->type.bits / WF_MAX(parts, source->count);
  if (in->type.bits > 64 || !width) return NULL;
  wf_op *whole = source->count == 1 ? in->a : constant(in, 0);
  for (uint32_t i = 0; source->count > 1 && i < source->count; ++i) {
    wf_op *part = wf_build_resize(in->builder, source->values[i], in->type.bits, false);
    whole = binary(in, WF_OP_OR, whole, immediate(in, WF_OP_SHL, part, (uint64_t)i * width));
  }
  for (uint32_t i = 1; i < parts; ++i) {
    wf_op *part = immediate(in, WF_OP_LSHR, whole, (uint64_t)i * width);
    wf_set_result(in->instruction, i, wf_build_resize(in->builder, part, width, false));
  }
  return parts > 1 ? wf_build_resize(in->builder, whole, width, false) : whole;
}

static wf_op *expand_convert(const inputs *in) {
  wf_ptx_type from = wf_type_word(in->instruction, 1);
  if (!from.bits || from.is_real || in->type.is_real || in->b || wf_has_word(in->instruction, "sat"))
    return NULL;
  wf_op *source = wf_build_resize(in->builder, wf_operand_value(in->instruction, 0), from.bits, false);
  return wf_build_resize(in->builder, source, in->type.bits, from.is_signed);
}

static wf_op *expand_address(const inputs *in) {
  if (!wf_has_word(in->instruction, "shared")) return in->a;
  return wf_has_word(in->instruction, "to") ? immediate(in, WF_OP_AND, in->a, UINT32_MAX)
                                            : wf_build_generic(in->builder, in->a);
}

static wf_op *expand_space_test(const inputs *in) {
  wf_op *address = wf_build_resize(in->builder, wf_operand_value(in->instruction, 0), 64, false);
  wf_op *shared = immediate(in, WF_OP_EQ, immediate(in, WF_OP_LSHR, address, 32), WF_SHARED_WINDOW >> 32);
  if (wf_has_word(in->instruction, "global")) return wf_build_not(in->builder, shared);
  return wf_has_word(in->instruction, "shared") ? shared : wf_build_constant(in->builder, 1, 0);
}

static wf_op *expand_rank(const inputs *in) {
  return immediate(in, WF_OP_LSHR, wf_build_resize(in->builder, in->a, 32, false), WF_RANK_SHIFT);
}

static wf_op *expand_multiply(const inputs *in) {
  if (!in->b) return NULL;
  wf_op *product = NULL;
  if (in->type.is_real) {
    product = binary(in, WF_OP_FMUL, in->a, in->b);
  } else if (wf_has_word(in->instruction, "wide")) {
    wf_op *a = wf_build_resize(in->builder, in->a, 2 * in->type.bits, in->type.is_signed);
    product = binary(in, WF_OP_MUL, a, wf_build_resize(in->builder, in->b, a->bits, in->type.is_signed));
  } else {
    wf_opcode high = in->type.is_signed ? WF_OP_SMULHI : WF_OP_UMULHI;
    product = binary(in, wf_has_word(in->instruction, "hi") ? high : WF_OP_MUL, in->a, in->b);
  }
  wf_op *addend = wf_operand_value(in->instruction, 2);
  if (!addend) return product;
  addend = wf_build_resize(in->builder, addend, product->bits, true);
  return binary(in, in->type.is_real ? WF_OP_FADD : WF_OP_ADD, product, addend);
}

static wf_op *expand_compare(const inputs *in) {
  static const struct {
    const char *words[3];
    bool or_equal, swapped;
  } ORDERS[] = {{{"lt", "lo", "ltu"}, false, false},
                {{"le", "ls", "leu"}, true, false},
                {{"gt", "hi", "gtu"}, false, true},
                {{"ge", "hs", "geu"}, true, true}};
  if (!in->b) return NULL;
  wf_op *result = NULL;
  if (wf_has_word(in->instruction, "eq")) result = binary(in, WF_OP_EQ, in->a, in->b);
  if (wf_has_word(in->instruction, "ne")) result = binary(in, WF_OP_NE, in->a, in->b);
  wf_opcode less = in->type.is_real ? WF_OP_FLT : in->type.is_signed ? WF_OP_SLT : WF_OP_ULT;
  for (unsigned i = 0; i < 3 * WF_COUNT_OF(ORDERS); ++i)
    if (wf_has_word(in->instruction, ORDERS[i / 3].words[i % 3])) {
      bool swapped = ORDERS[i / 3].swapped;
      result = binary(in, less + ORDERS[i / 3].or_equal, swapped ? in->b : in->a, swapped ? in->a : in->b);
    }
  if (!result) return NULL;
  wf_op *other = wf_operand_value(in->instruction, 2), *opposite = wf_build_not(in->builder, result);
  wf_opcode joint = wf_has_word(in->instruction, "and")  ? WF_OP_AND
                    : wf_has_word(in->instruction, "or") ? WF_OP_OR
                                                         : WF_OP_XOR;
  wf_set_result(in->instruction, 1, other ? binary(in, joint, opposite, other) : opposite);
  return other ? binary(in, joint, result, other) : result;
}

static wf_op *expand_select(const inputs *in) {
  return in->c ? wf_build_select(in->builder, wf_operand_value(in->instruction, 2), in->a, in->b) : NULL;
}

static wf_op *expand_not(const inputs *in) { return immediate(in, WF_OP_XOR, in->a, UINT64_MAX); }

static wf_op *expand_negate(const inputs *in) {
  return binary(in, in->type.is_real ? WF_OP_FSUB : WF_OP_SUB, constant(in, 0), in->a);
}

static wf_op *expand_absolute(const inputs *in) {
  return binary(in, in->type.is_real ? WF_OP_FMAX : WF_OP_SMAX, in->a, expand_negate(in));
}

static wf_op *expand_extract(const inputs *in) {
  if (!in->c || in->type.is_signed) return NULL;
  return binary(in, WF_OP_AND, binary(in, WF_OP_LSHR, in->a, in->b), low_bits(in, in->c));
}

static wf_op *expand_mask(const inputs *in) {
  return in->b ? binary(in, WF_OP_SHL, low_bits(in, in->b), in->a) : NULL;
}

static wf_op *expand_highest_bit(const inputs *in) {
  if (in->type.is_signed) return NULL;
  wf_op *zeros = binary(in, WF_OP_CLZ, in->a, NULL);
  if (wf_has_word(in->instruction, "shiftamt")) return zeros;
  return binary(in, WF_OP_SUB, constant(in, in->type.bits - 1), zeros);
}

static wf_op *expand_funnel(const inputs *in) {
  if (!in->c) return NULL;
  wf_op *amount = immediate(in, WF_OP_UREM, in->c, in->type.bits);
  wf_op *rest = binary(in, WF_OP_SUB, constant(in, in->type.bits), amount);
  bool left = wf_has_word(in->instruction, "fshl");
  return binary(in, WF_OP_OR, binary(in, WF_OP_SHL, in->a, left ? amount : rest),
                binary(in, WF_OP_LSHR, in->b, left ? rest : amount));
}

static wf_op *expand_mul24(const inputs *in) { return in->b ? binary(in, WF_OP_MUL, in->a, in->b) : NULL; }

// The model's response to try_cancel is one if work was found, with block index zero.
static wf_op *expand_ticket(const inputs *in) {
  if (wf_has_word(in->instruction, "is.canceled"))
    return immediate(in, WF_OP_NE, wf_operand_value(in->instruction, 0), 0);
  wf_op *zero = wf_build_constant(in->builder, 32, 0);
  for (uint32_t i = 1; i < in->instruction->result_count; ++i) wf_set_result(in->instruction, i, zero);
  return zero;
}

static wf_op *expand_identity(const inputs *in) { return in->a; }

static const struct {
  const char *pattern;
  expansion expand;
} EXPANSIONS[] = {
    {"mov", expand_move},
    {"cvt", expand_convert},
    {"cvta", expand_address},
    {"isspacep", expand_space_test},
    {"getctarank", expand_rank},
    {"mul+lo", expand_multiply},
    {"mul+hi", expand_multiply},
    {"mul+wide", expand_multiply},
    {"mad", expand_multiply},
    {"fma", expand_multiply},
    {"fmuladd", expand_multiply},
    {"mul24", expand_mul24},
    {"setp", expand_compare},
    {"selp", expand_select},
    {"not", expand_not},
    {"neg", expand_negate},
    {"abs", expand_absolute},
    {"fabs", expand_absolute},
    {"bfe", expand_extract},
    {"bmsk", expand_mask},
    {"bfind", expand_highest_bit},
    {"flo.u", expand_highest_bit},
    {"fshl", expand_funnel},
    {"fshr", expand_funnel},
    {"expect", expand_identity},
    {"annotation", expand_identity},
    {"ptr.annotation", expand_identity},
    {"launder", expand_identity},
    {"internal.addrspace.wrap", expand_identity},
    {"clusterlaunchcontrol.query.cancel", expand_ticket},
};

#define ANY_TYPE(code) code, code, code
static const struct {
  const char *pattern;
  unsigned arity;
  wf_opcode if_unsigned, if_signed, if_real;
} SIMPLE[] = {
    {"add", 2, WF_OP_ADD, WF_OP_ADD, WF_OP_FADD},
    {"sub", 2, WF_OP_SUB, WF_OP_SUB, WF_OP_FSUB},
    {"mul", 2, WF_OP_MUL, WF_OP_MUL, WF_OP_FMUL},
    {"div", 2, WF_OP_UDIV, WF_OP_SDIV, WF_OP_FDIV},
    {"rem", 2, WF_OP_UREM, WF_OP_SREM, WF_OP_OPAQUE},
    {"shr", 2, WF_OP_LSHR, WF_OP_ASHR, WF_OP_OPAQUE},
    {"min", 2, WF_OP_UMIN, WF_OP_SMIN, WF_OP_FMIN},
    {"max", 2, WF_OP_UMAX, WF_OP_SMAX, WF_OP_FMAX},
    {"shl", 2, ANY_TYPE(WF_OP_SHL)},
    {"and", 2, ANY_TYPE(WF_OP_AND)},
    {"or", 2, ANY_TYPE(WF_OP_OR)},
    {"xor", 2, ANY_TYPE(WF_OP_XOR)},
    {"umin", 2, ANY_TYPE(WF_OP_UMIN)},
    {"umax", 2, ANY_TYPE(WF_OP_UMAX)},
    {"smin", 2, ANY_TYPE(WF_OP_SMIN)},
    {"smax", 2, ANY_TYPE(WF_OP_SMAX)},
    {"minnum", 2, ANY_TYPE(WF_OP_FMIN)},
    {"maxnum", 2, ANY_TYPE(WF_OP_FMAX)},
    {"fmin", 2, ANY_TYPE(WF_OP_FMIN)},
    {"fmax", 2, ANY_TYPE(WF_OP_FMAX)},
    {"popc", 1, ANY_TYPE(WF_OP_POPCOUNT)},
    {"ctpop", 1, ANY_TYPE(WF_OP_POPCOUNT)},
    {"clz", 1, ANY_TYPE(WF_OP_CLZ)},
    {"ctlz", 1, ANY_TYPE(WF_OP_CLZ)},
    {"cttz", 1, ANY_TYPE(WF_OP_CTZ)},
    {"brev", 1, ANY_TYPE(WF_OP_REVERSE)},
    {"bitreverse", 1, ANY_TYPE(WF_OP_REVERSE)},
    {"prmt", 3, ANY_TYPE(WF_OP_PERMUTE)},
    {"mulhi.ui", 2, ANY_TYPE(WF_OP_UMULHI)},
    {"mulhi.ull", 2, ANY_TYPE(WF_OP_UMULHI)},
    {"mulhi", 2, ANY_TYPE(WF_OP_SMULHI)},
    {"floor", 1, ANY_TYPE(WF_OP_FLOOR)},
    {"ceil", 1, ANY_TYPE(WF_OP_CEIL)},
};

// The first words of PTX's other instructions that only compute.
static const char OPAQUE_WORDS[] =
    ".addc.subc.madc.mad24.sad.fns.bfi.szext.dp4a.dp2a.testp.copysign.rcp.sqrt.rsqrt.sin.cos.lg2.ex2.tanh."
    "set."
    "slct.cnot.lop3.shf.vadd.vsub.vabsdiff.vmin.vmax.vshl.vshr.vmad.vset.vadd2.vsub2.vavrg2.vabsdiff2.vmin2."
    "vmax2.vset2.vadd4.vsub4.vavrg4.vabsdiff4.vmin4.vmax4.vset4.createpolicy.istypep.tex.tld4.txq.suld.suq.";

static bool is_opaque(wf_arena *arena, const wf_instruction *instruction) {
  size_t length = strcspn(instruction->name + 1, ".");
  return length && strstr(OPAQUE_WORDS, wf_copy_string(arena, instruction->name, length + 2));
}

static inputs gather(wf_builder *builder, wf_instruction *instruction) {
  inputs in = {builder, instruction, wf_type_word(instruction, 0), NULL, NULL, NULL};
  if (instruction->is_intrinsic || !in.type.bits) in.type.bits = wf_operand_value(instruction, 0)->bits;
  in.type.is_real |= wf_has_word(instruction, "f") || wf_has_word(instruction, "d");
  wf_op **values[] = {&in.a, &in.b, &in.c};
  for (uint32_t i = 0; i < 3 && i < instruction->operands.count; ++i)
    *values[i] = wf_build_resize(builder, wf_operand_value(instruction, i), in.type.bits, in.type.is_signed);
  return in;
}

static wf_op *lower_exactly(const inputs *in, bool *known) {
  *known = true;
  for (unsigned i = 0; i < WF_COUNT_OF(EXPANSIONS); ++i)
    if (wf_name_matches(in->instruction->name, EXPANSIONS[i].pattern)) return EXPANSIONS[i].expand(in);
  for (unsigned i = 0; i < WF_COUNT_OF(SIMPLE); ++i) {
    if (!wf_name_matches(in->instruction->name, SIMPLE[i].pattern)) continue;
    unsigned arity = SIMPLE[i].arity;
    if (in->instruction->operands.count < arity) return NULL;
    wf_opcode integer = in->type.is_signed ? SIMPLE[i].if_signed : SIMPLE[i].if_unsigned;
    return wf_build_arithmetic(in->builder, in->type.is_real ? SIMPLE[i].if_real : integer, in->type.bits,
                               in->a, arity > 1 ? in->b : NULL, arity > 2 ? in->c : NULL);
  }
  *known = is_opaque(in->builder->program->arena, in->instruction);
  return NULL;
}

bool wf_lower_arithmetic(wf_builder *builder, wf_instruction *instruction) {
  if (!instruction->operands.count) return false;
  inputs in = gather(builder, instruction);
  bool known = false;
  wf_op *exact = lower_exactly(&in, &known);
  if (exact) wf_set_result(instruction, 0, exact);
  if (exact || !known) return known;
  wf_ops all = wf_all_operands(builder->program->arena, instruction);
  for (uint32_t i = 0; i < instruction->result_count; ++i)
    instruction->results[i] = wf_build_opaque(builder, 64, all.at, all.count);
  return true;
}
