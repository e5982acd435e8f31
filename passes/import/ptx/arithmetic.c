// An instruction that only computes is lowered exactly, if its row knows all its qualifiers and operands, and
// otherwise to an opaque function of all its operands. So `add.s32` is a sum and `add.u8x4` is not taken for
// one. Floating-point results are only approximate.
#include "import/ptx/arithmetic.h"

#include "import/ptx/expansions.h"
#include "support/math.h"

enum { ANY_NUMBER = UINT8_MAX, NARROW_PRODUCT_BITS = 24 };

static wf_op *widen(const wf_inputs *in, wf_op *value, unsigned bits) {
  return wf_build_resize(in->builder, value, bits, in->type.is_signed);
}

// Brings a signed 64-bit value into the range of the instruction's type.
static wf_op *saturate(const wf_inputs *in, wf_op *value) {
  uint64_t highest = wf_low_mask(WF_MIN(in->type.bits - in->type.is_signed, 63));
  value = wf_apply_number(in, WF_OP_SMIN, value, highest);
  return wf_apply_number(in, WF_OP_SMAX, value, in->type.is_signed ? ~highest : 0);
}

// A signed result fills a register that is wider than its type with its sign.
static wf_op *expand_convert(const wf_inputs *in) {
  wf_ptx_type from = wf_type_word(in->instruction, 1);
  if (!from.bits || from.is_real || in->type.is_real) return NULL;
  wf_op *value = wf_operand_as(in, 0, from.bits);
  if (wf_says(in, "sat")) {
    if (from.bits >= 64 && !from.is_signed) return NULL;
    value = saturate(in, wf_build_resize(in->builder, value, 64, from.is_signed));
  }
  value = wf_build_resize(in->builder, value, in->type.bits, from.is_signed);
  return in->type.is_signed ? widen(in, value, 64) : value;
}

static wf_op *expand_saturating_sum(const wf_inputs *in) {
  bool adds = wf_says(in, "add") || wf_says(in, "sadd") || wf_says(in, "uadd");
  if (in->type.is_real) return wf_apply(in, adds ? WF_OP_FADD : WF_OP_FSUB, in->a, in->b);
  if (in->type.bits >= 64) return NULL;
  wf_op *a = widen(in, in->a, 64), *b = widen(in, in->b, 64);
  return widen(in, saturate(in, wf_apply(in, adds ? WF_OP_ADD : WF_OP_SUB, a, b)), in->type.bits);
}

static wf_op *add_third_operand(const wf_inputs *in, wf_op *product) {
  if (!in->c) return product;
  return wf_apply(in, in->type.is_real ? WF_OP_FADD : WF_OP_ADD, product,
                  wf_operand_as(in, 2, product->bits));
}

static wf_op *expand_multiply(const wf_inputs *in) {
  if (in->type.is_real) return add_third_operand(in, wf_apply(in, WF_OP_FMUL, in->a, in->b));
  if (wf_says(in, "wide")) {
    wf_op *a = widen(in, in->a, 2 * in->type.bits), *b = widen(in, in->b, 2 * in->type.bits);
    return add_third_operand(in, wf_apply(in, WF_OP_MUL, a, b));
  }
  wf_opcode high = in->type.is_signed ? WF_OP_SMULHI : WF_OP_UMULHI;
  return add_third_operand(in, wf_apply(in, wf_says(in, "hi") ? high : WF_OP_MUL, in->a, in->b));
}

// A thread's index and a block's size always fit.
static wf_op *narrow_factor(const wf_inputs *in, wf_op *factor) {
  if (factor->code == WF_OP_SPECIAL && factor->variant <= WF_BLOCK_SIZE_Z) return factor;
  return wf_extend_field(in, factor, wf_number(in, NARROW_PRODUCT_BITS));
}

static wf_op *expand_multiply_24(const wf_inputs *in) {
  wf_op *a = narrow_factor(in, in->a), *b = narrow_factor(in, in->b);
  return add_third_operand(in, wf_apply(in, WF_OP_MUL, a, b));
}

static wf_op *compare(const wf_inputs *in) {
  static const struct {
    const char *words[3];
    bool or_equal, swapped;
  } ORDERS[] = {{{"lt", "lo", "ltu"}, false, false},
                {{"le", "ls", "leu"}, true, false},
                {{"gt", "hi", "gtu"}, false, true},
                {{"ge", "hs", "geu"}, true, true}};
  if (wf_says(in, "eq")) return wf_apply(in, in->type.is_real ? WF_OP_FEQ : WF_OP_EQ, in->a, in->b);
  if (wf_says(in, "ne"))
    return in->type.is_real ? wf_build_not(in->builder, wf_apply(in, WF_OP_FEQ, in->a, in->b))
                            : wf_apply(in, WF_OP_NE, in->a, in->b);
  wf_opcode less = in->type.is_real ? WF_OP_FLT : in->type.is_signed ? WF_OP_SLT : WF_OP_ULT;
  for (unsigned i = 0; i < 3 * WF_COUNT_OF(ORDERS); ++i) {
    if (!wf_says(in, ORDERS[i / 3].words[i % 3])) continue;
    bool swapped = ORDERS[i / 3].swapped;
    return wf_apply(in, less + ORDERS[i / 3].or_equal, swapped ? in->b : in->a, swapped ? in->a : in->b);
  }
  return NULL;
}

// setp p|q, a, b, other. For a packed type, q is about the high halves and is not p's opposite.
static wf_op *expand_compare(const wf_inputs *in) {
  wf_op *result = in->type.is_packed ? NULL : compare(in);
  if (!result) return NULL;
  wf_op *opposite = wf_build_not(in->builder, result);
  if (in->c) {
    wf_opcode joint = wf_says(in, "and") ? WF_OP_AND : wf_says(in, "or") ? WF_OP_OR : WF_OP_XOR;
    wf_op *other = wf_operand_as(in, 2, 1);
    result = wf_apply(in, joint, result, other);
    opposite = wf_apply(in, joint, opposite, other);
  }
  wf_set_result(in->instruction, 1, opposite);
  return result;
}

static wf_op *expand_select(const wf_inputs *in) {
  return wf_build_select(in->builder, wf_operand_value(in->instruction, 2), in->a, in->b);
}

// The amount has 32 bits whatever the type.
static wf_op *expand_shift(const wf_inputs *in) {
  wf_op *amount = wf_operand_as(in, 1, 32);
  if (in->type.bits < 32) amount = wf_apply_number(in, WF_OP_UMIN, amount, in->type.bits);
  wf_opcode right = in->type.is_signed ? WF_OP_ASHR : WF_OP_LSHR;
  return wf_apply(in, wf_says(in, "shl") ? WF_OP_SHL : right, in->a,
                  wf_build_resize(in->builder, amount, in->type.bits, false));
}

static wf_op *expand_not(const wf_inputs *in) { return wf_apply_number(in, WF_OP_XOR, in->a, UINT64_MAX); }
static wf_op *expand_logical_not(const wf_inputs *in) { return wf_build_not(in->builder, in->a); }
static wf_op *expand_identity(const wf_inputs *in) { return in->a; }

static wf_op *expand_negate(const wf_inputs *in) {
  return wf_apply(in, in->type.is_real ? WF_OP_FSUB : WF_OP_SUB, wf_number(in, 0), in->a);
}

static wf_op *expand_absolute(const wf_inputs *in) {
  return wf_apply(in, in->type.is_real ? WF_OP_FMAX : WF_OP_SMAX, in->a, expand_negate(in));
}

static wf_op *expand_rectified(const wf_inputs *in) {
  if (in->type.is_real) return NULL;
  wf_op *extreme = wf_apply(in, wf_says(in, "min") ? WF_OP_SMIN : WF_OP_SMAX, in->a, in->b);
  return wf_apply_number(in, WF_OP_SMAX, extreme, 0);
}

typedef struct row {
  const char *pattern;    // the first row that matches counts
  const char *qualifiers; // the other words that it knows, apart from types; null for all
  unsigned fewest, most;  // operands
  wf_expansion *expand;   // null for one operation on the first `fewest` operands
  wf_opcode if_unsigned, if_signed, if_real;
} row;

#define EXPAND(pattern, qualifiers, fewest, most, expand) {pattern, qualifiers, fewest, most, expand, 0, 0, 0}
#define BY_TYPE(pattern, qualifiers, u, s, f)                                                                \
  {pattern, qualifiers, 2, 2, NULL, WF_OP_##u, WF_OP_##s, WF_OP_##f}
#define BINARY(pattern, code) BY_TYPE(pattern, "", code, code, code)
// An intrinsic's second operand says whether zero is poison.
#define UNARY(pattern, code) {pattern, "", 1, 2, NULL, WF_OP_##code, WF_OP_##code, WF_OP_##code}
#define IDENTITY(pattern) EXPAND(pattern, NULL, 1, ANY_NUMBER, expand_identity)

static const row ROWS[] = {
    EXPAND("mov", "", 1, 1, wf_expand_move),
    EXPAND("cvt", "sat", 1, 1, expand_convert),
    EXPAND("setp", "eq.ne.lt.le.gt.ge.lo.ls.hi.hs.ltu.leu.gtu.geu.and.or.xor", 2, 3, expand_compare),
    EXPAND("selp", "", 3, 3, expand_select),

    EXPAND("add+sat", "", 2, 2, expand_saturating_sum),
    EXPAND("sub+sat", "", 2, 2, expand_saturating_sum),
    EXPAND("sadd.sat", "", 2, 2, expand_saturating_sum),
    EXPAND("uadd.sat", "", 2, 2, expand_saturating_sum),
    EXPAND("ssub.sat", "", 2, 2, expand_saturating_sum),
    EXPAND("usub.sat", "", 2, 2, expand_saturating_sum),
    BY_TYPE("add", "cc", ADD, ADD, FADD),
    BY_TYPE("sub", "cc", SUB, SUB, FSUB),
    BINARY("sadd.with.overflow", ADD),
    BINARY("uadd.with.overflow", ADD),
    BINARY("ssub.with.overflow", SUB),
    BINARY("usub.with.overflow", SUB),
    BINARY("smul.with.overflow", MUL),
    BINARY("umul.with.overflow", MUL),
    EXPAND("mul", "lo.hi.wide", 2, 2, expand_multiply),
    EXPAND("mad", "lo.hi.wide.cc", 3, 3, expand_multiply),
    EXPAND("fma", "", 3, 3, expand_multiply),
    EXPAND("fmuladd", "", 3, 3, expand_multiply),
    EXPAND("mul24", "lo.i.ui", 2, 2, expand_multiply_24),
    EXPAND("mad24", "lo", 3, 3, expand_multiply_24),
    BY_TYPE("mulhi", "s.us.i.ui.ll.ull", UMULHI, SMULHI, OPAQUE),
    BY_TYPE("div", "", UDIV, SDIV, FDIV),
    BY_TYPE("rem", "", UREM, SREM, OPAQUE),
    EXPAND("neg", "", 1, 1, expand_negate),
    EXPAND("abs", "", 1, 2, expand_absolute),
    EXPAND("fabs", "", 1, 1, expand_absolute),
    EXPAND("min+relu", "", 2, 2, expand_rectified),
    EXPAND("max+relu", "", 2, 2, expand_rectified),
    BY_TYPE("min", "", UMIN, SMIN, FMIN),
    BY_TYPE("max", "", UMAX, SMAX, FMAX),
    BINARY("umin", UMIN),
    BINARY("umax", UMAX),
    BINARY("smin", SMIN),
    BINARY("smax", SMAX),
    BINARY("minnum", FMIN),
    BINARY("maxnum", FMAX),
    BINARY("fmin", FMIN),
    BINARY("fmax", FMAX),
    UNARY("floor", FLOOR),
    UNARY("ceil", CEIL),
    UNARY("lg2", LOG2),
    UNARY("log2", LOG2),
    UNARY("ex2", EXP2),
    UNARY("exp2", EXP2),
    UNARY("sqrt", SQRT),

    BINARY("and", AND),
    BINARY("or", OR),
    BINARY("xor", XOR),
    EXPAND("not", "", 1, 1, expand_not),
    EXPAND("cnot", "", 1, 1, expand_logical_not),
    EXPAND("lop3", "", 4, 4, wf_expand_truth_table),
    EXPAND("shl", "", 2, 2, expand_shift),
    EXPAND("shr", "", 2, 2, expand_shift),
    EXPAND("shf", "l.r.clamp.wrap", 3, 3, wf_expand_funnel),
    EXPAND("fshl", "clamp", 3, 3, wf_expand_funnel),
    EXPAND("fshr", "clamp", 3, 3, wf_expand_funnel),
    EXPAND("bfe", "", 3, 3, wf_expand_extract),
    EXPAND("bfi", "", 4, 4, wf_expand_insert),
    EXPAND("bmsk", "clamp.wrap", 2, 2, wf_expand_mask),
    EXPAND("szext", "clamp.wrap", 2, 2, wf_expand_extend),
    EXPAND("sext", "clamp.wrap", 2, 2, wf_expand_extend),
    EXPAND("zext", "clamp.wrap", 2, 2, wf_expand_extend),
    EXPAND("bfind", "shiftamt", 1, 1, wf_expand_highest_bit),
    EXPAND("flo", "s.u", 2, 2, wf_expand_highest_bit),
    EXPAND("prmt", "f4e.b4e.rc8.ecl.ecr.rc16", 2, 3, wf_expand_permute),
    EXPAND("bswap", "", 1, 1, wf_expand_byte_swap),
    UNARY("popc", POPCOUNT),
    UNARY("ctpop", POPCOUNT),
    UNARY("clz", CLZ),
    UNARY("ctlz", CLZ),
    UNARY("cttz", CTZ),
    UNARY("brev", REVERSE),
    UNARY("bitreverse", REVERSE),

    EXPAND("cvta", "to.shared.cta.cluster.global.local.const.param.entry", 1, 1, wf_expand_address),
    EXPAND("ptrmask", "", 2, 2, wf_expand_pointer_mask),
    EXPAND("isspacep", "shared.cta.cluster.global.local.const.param.entry", 1, 1, wf_expand_space_test),
    EXPAND("getctarank", "shared.cluster", 1, 1, wf_expand_rank),
    EXPAND("clusterlaunchcontrol.query.cancel", NULL, 1, 1, wf_expand_ticket),

    IDENTITY("move"),
    IDENTITY("expect"),
    IDENTITY("annotation"),
    IDENTITY("ptr.annotation"),
    IDENTITY("launder"),
    IDENTITY("strip.invariant.group"),
    IDENTITY("internal.addrspace.wrap"),
};

// These change a floating-point result by little.
static const char ROUNDINGS[] = "rn.rz.rm.rp.ftz.approx.full.NaN.nan.f.d";

// The first words of PTX's other instructions whose results depend on their operands alone.
static const char OPAQUE_WORDS[] =
    "sad.fns.dp4a.dp2a.testp.copysign.rcp.rsqrt.sin.cos.tanh.set.slct.vadd.vsub.vabsdiff.vmin."
    "vmax.vshl.vshr.vmad.vset.vadd2.vsub2.vavrg2.vabsdiff2.vmin2.vmax2.vset2.vadd4.vsub4.vavrg4.vabsdiff4."
    "vmin4.vmax4.vset4.createpolicy.istypep";
// A texture does not change while a kernel runs.
static const char TEXTURE_WORDS[] = "tex.tld4.txq.suq";
// These also read the carry flag, which another asm block may have set.
static const char CARRY_WORDS[] = "addc.subc.madc";

static const row *find_row(const wf_instruction *instruction) {
  for (const row *at = ROWS; at < ROWS + WF_COUNT_OF(ROWS); ++at)
    if (wf_name_matches(instruction->name, at->pattern)) return at;
  return NULL;
}

static wf_ptx_type type_of(const wf_instruction *instruction) {
  static const char *const SIGNED[] = {"s", "i", "ll", "sext", "sadd", "ssub"};
  wf_ptx_type type = wf_type_word(instruction, 0);
  if (!instruction->is_intrinsic && type.bits) return type;
  type = (wf_ptx_type){.bits = wf_operand_value(instruction, 0)->bits, .is_real = instruction->is_real};
  for (unsigned i = 0; i < WF_COUNT_OF(SIGNED); ++i) type.is_signed |= wf_has_word(instruction, SIGNED[i]);
  return type;
}

static bool covers(const row *known, const wf_instruction *instruction, wf_ptx_type type) {
  if (instruction->operands.count < known->fewest || instruction->operands.count > known->most) return false;
  if (known->expand == wf_expand_ticket) return true;
  WF_EACH (operand, instruction->operands)
    if (operand->count > 1 && known->expand != wf_expand_move) return false;
  if (!known->qualifiers) return true;
  const char *lists[] = {known->pattern, known->qualifiers, type.is_real ? ROUNDINGS : ""};
  return wf_has_only_words(instruction, lists, WF_COUNT_OF(lists));
}

// `shift` picks one half of packed operands.
static wf_op *lower_as(wf_builder *builder, wf_instruction *instruction, const row *known, wf_ptx_type type,
                       unsigned shift) {
  wf_inputs in = {builder, instruction, type, NULL, NULL, NULL};
  wf_op **values[] = {&in.a, &in.b, &in.c};
  for (uint32_t i = 0; i < 3 && i < instruction->operands.count; ++i) {
    wf_op *value = wf_operand_value(instruction, i);
    *values[i] = widen(&in, shift ? wf_apply_number(&in, WF_OP_LSHR, value, shift) : value, type.bits);
  }
  if (known->expand) return known->expand(&in);
  wf_opcode integer = type.is_signed ? known->if_signed : known->if_unsigned;
  return wf_build_arithmetic(builder, type.is_real ? known->if_real : integer, type.bits, in.a,
                             known->fewest > 1 ? in.b : NULL, NULL);
}

static wf_op *lower_halves(wf_builder *builder, wf_instruction *instruction, const row *known,
                           wf_ptx_type type) {
  wf_ptx_type half = type;
  half.bits /= 2;
  wf_op *low = lower_as(builder, instruction, known, half, 0);
  wf_op *high = lower_as(builder, instruction, known, half, half.bits);
  if (!low || !high) return NULL;
  high = wf_build_immediate(builder, WF_OP_SHL, wf_build_resize(builder, high, type.bits, false), half.bits);
  return wf_build_binary(builder, WF_OP_OR, high, wf_build_resize(builder, low, type.bits, false));
}

static wf_op *lower_exactly(wf_builder *builder, wf_instruction *instruction, const row *known) {
  wf_ptx_type type = type_of(instruction);
  if (!covers(known, instruction, type)) return NULL;
  return type.is_packed && !type.is_real ? lower_halves(builder, instruction, known, type)
                                         : lower_as(builder, instruction, known, type, 0);
}

bool wf_lower_arithmetic(wf_builder *builder, wf_instruction *instruction) {
  const row *known = instruction->operands.count ? find_row(instruction) : NULL;
  bool carries = wf_starts_with_one_of(instruction, CARRY_WORDS);
  bool pure =
      instruction->is_intrinsic ? instruction->is_pure : wf_starts_with_one_of(instruction, OPAQUE_WORDS);
  if (!known && !carries && !pure && !wf_starts_with_one_of(instruction, TEXTURE_WORDS)) return false;
  if (known) wf_set_result(instruction, 0, lower_exactly(builder, instruction, known));
  wf_arena *arena = builder->program->arena;
  wf_ops all = {0};
  for (uint32_t i = 0; i < instruction->result_count; ++i) {
    if (instruction->results[i]) continue;
    if (!all.count) all = wf_all_operands(arena, instruction);
    if (carries && !i) WF_PUSH(arena, all, wf_build(builder, WF_OP_ARBITRARY, 1));
    instruction->results[i] = wf_build_opaque(builder, 64, all.at, all.count);
  }
  return true;
}
