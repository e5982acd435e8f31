// A pointer is taken apart into its variable and a sum of scaled terms, modulo 2^32. Terms that count whole
// periods bypass the division, so that a padded row costs what it costs by hand:
//
//     tile[y][x]  ->  y * 132  +  4 * x + (4 * x >> 7) * 4
//
// The last term stays unless x is known to be below 32: `tile[0][threadIdx.x]` may well run past its row.
// A phi or select of pointers gets a shadow, which chooses the variable and the offset in the same way.
#include "rewrite/swizzle_address.h"

#include "ir/llvm.h"
#include "pack/bank_uses.h"
#include "support/hardware.h"
#include "support/math.h"

#include <assert.h>
#include <llvm-c/Target.h>

// The rows of an address stay far enough from 2^31 that the rest is a true signed number.
enum { MAX_ROW_TERMS = 16, MAX_TERM_BYTES = 1 << 24, DIVISION_BIAS = 1 << 29, MAX_INDEX_DEPTH = 6 };

typedef struct term {
  LLVMValueRef value; // a signed integer
  int32_t scale;
  bool is_subscript; // it counts whole rows, and is known to stay small
  bool is_shadow;
} term;

typedef struct sum {
  LLVMValueRef base;
  WF_VEC(term) terms;
  uint32_t constant;
} sum;

typedef struct shadow {
  LLVMValueRef choice, base, offset;
} shadow;

typedef struct reader {
  wf_address_builder *self;
  uint32_t period;
  WF_VEC(shadow *) unfilled;
} reader;

static LLVMTypeRef word_type(const wf_address_builder *self) {
  return LLVMInt32TypeInContext(LLVMGetModuleContext(self->module));
}

static LLVMValueRef word(const wf_address_builder *self, int64_t value) {
  return LLVMConstInt(word_type(self), (uint32_t)value, false);
}

static unsigned width_of(LLVMValueRef integer) { return LLVMGetIntTypeWidth(LLVMTypeOf(integer)); }

static bool is_small_constant(LLVMValueRef value) {
  return LLVMIsAConstantInt(value) && width_of(value) <= 64;
}

static uint32_t low_bits(LLVMValueRef constant) { return (uint32_t)LLVMConstIntGetSExtValue(constant); }

static bool is_small_at(const wf_address_builder *self, LLVMValueRef value, LLVMValueRef instruction,
                        int64_t scale, int64_t *low, int64_t *high) {
  if (width_of(value) > 64) return false;
  int64_t least = 0, most = 0;
  wf_signed_range(self->loops, value, instruction, &least, &most);
  if (least < -MAX_TERM_BYTES || most > MAX_TERM_BYTES) return false;
  *low = WF_MIN(least * scale, most * scale);
  *high = WF_MAX(least * scale, most * scale);
  return *low >= -MAX_TERM_BYTES && *high <= MAX_TERM_BYTES;
}

// A phi beside the loop's own that counts its iterations from zero.
static LLVMValueRef counter_beside(wf_address_builder *self, LLVMValueRef phi, unsigned back) {
  LLVMValueRef counter = wf_map_find(&self->counters, phi);
  if (counter) return counter;
  LLVMBasicBlockRef from[] = {LLVMGetIncomingBlock(phi, !back), LLVMGetIncomingBlock(phi, back)};
  LLVMPositionBuilderBefore(self->builder, phi);
  counter = LLVMBuildPhi(self->builder, word_type(self), "");
  LLVMPositionBuilderBefore(self->builder, LLVMGetBasicBlockTerminator(from[1]));
  LLVMValueRef values[] = {word(self, 0), LLVMBuildAdd(self->builder, counter, word(self, 1), "")};
  LLVMAddIncoming(counter, values, from, 2);
  wf_map_link(self->arena, &self->counters, phi, counter);
  return counter;
}

// In `for (i = t; i < 4096; i += 256) s[i]`, each step is whole periods, and only `t` needs the division.
// Adds the steps and returns the start, or returns null for any other phi.
static LLVMValueRef add_steps(const reader *r, sum *s, LLVMValueRef phi, int32_t scale) {
  for (unsigned back = 0; back < 2 && LLVMCountIncoming(phi) == 2; ++back) {
    LLVMValueRef next = LLVMGetIncomingValue(phi, back);
    if (wf_opcode_of(next) != LLVMAdd || LLVMGetOperand(next, 0) != phi) continue;
    if (!is_small_constant(LLVMGetOperand(next, 1))) continue;
    const int64_t step = LLVMConstIntGetSExtValue(LLVMGetOperand(next, 1));
    if (step < -MAX_TERM_BYTES || step > MAX_TERM_BYTES || llabs(step * scale) > MAX_TERM_BYTES) continue;
    if (step * scale % r->period) continue;
    // It stays small in every iteration, so it never wraps.
    int64_t low = 0, high = 0;
    LLVMValueRef top = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(phi));
    if (!is_small_at(r->self, phi, top, scale, &low, &high)) continue;
    WF_PUSH(r->self->arena, s->terms,
            (term){counter_beside(r->self, phi, back), (int32_t)(step * scale), .is_subscript = true});
    return LLVMGetIncomingValue(phi, !back);
  }
  return NULL;
}

// Only the low 32 bits matter, so wider arithmetic may wrap as it likes.
static void add_index(const reader *r, sum *s, LLVMValueRef index, uint32_t scale, unsigned depth) {
  if (is_small_constant(index)) {
    s->constant += scale * low_bits(index);
    return;
  }
  const unsigned opcode = depth < MAX_INDEX_DEPTH && width_of(index) >= 32 ? wf_opcode_of(index) : 0;
  LLVMValueRef a = opcode && LLVMGetNumOperands(index) ? LLVMGetOperand(index, 0) : NULL;
  switch (opcode) {
  case LLVMSExt:
  case LLVMZExt:
    if (width_of(a) < 32) break;
    add_index(r, s, a, scale, depth);
    return;
  case LLVMAdd:
  case LLVMSub:
    add_index(r, s, a, scale, depth + 1);
    add_index(r, s, LLVMGetOperand(index, 1), opcode == LLVMAdd ? scale : -scale, depth + 1);
    return;
  case LLVMMul:
    for (unsigned i = 0; i < 2; ++i) {
      if (!is_small_constant(LLVMGetOperand(index, i))) continue;
      add_index(r, s, LLVMGetOperand(index, !i), scale * low_bits(LLVMGetOperand(index, i)), depth + 1);
      return;
    }
    break;

  case LLVMShl: {
    LLVMValueRef count = LLVMGetOperand(index, 1);
    if (!is_small_constant(count) || LLVMConstIntGetZExtValue(count) >= 32) break;
    add_index(r, s, a, scale << low_bits(count), depth + 1);
    return;
  }
  default: break;
  }
  WF_PUSH(r->self->arena, s->terms, (term){.value = index, .scale = (int32_t)scale});
}

static void add_subscripts(const reader *r, sum *s, LLVMValueRef gep) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(r->self->module);
  LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
  for (int i = 1; i < LLVMGetNumOperands(gep); ++i) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      s->constant += (uint32_t)LLVMOffsetOfElement(layout, type, low_bits(index));
      type = LLVMStructGetTypeAtIndex(type, low_bits(index));
      continue;
    }
    if (i > 1) type = LLVMGetElementType(type);
    const uint32_t stride = (uint32_t)LLVMABISizeOfType(layout, type);
    const bool picks_row =
        stride && stride % r->period == 0 && LLVMIsInBounds(gep) && !LLVMIsAConstant(index);
    if (picks_row)
      WF_PUSH(r->self->arena, s->terms, (term){index, (int32_t)stride, .is_subscript = true});
    else
      add_index(r, s, index, stride, 0);
  }
}

// Each use of threadIdx is a call of its own.
static bool is_same_number(LLVMValueRef a, LLVMValueRef b) {
  LLVMValueRef callee = wf_callee_of(a);
  return a == b || (callee && callee == wf_callee_of(b) &&
                    wf_starts_with(wf_name_of(callee), "llvm.nvvm.read.ptx.sreg.tid."));
}

static bool are_quotient_and_remainder(const term *quotient, const term *remainder) {
  const unsigned first = wf_opcode_of(quotient->value), second = wf_opcode_of(remainder->value);
  const bool are_a_pair =
      (first == LLVMSDiv && second == LLVMSRem) || (first == LLVMUDiv && second == LLVMURem);
  if (!are_a_pair || quotient->is_subscript || remainder->is_subscript || width_of(quotient->value) < 32)
    return false;
  LLVMValueRef divisor = LLVMGetOperand(quotient->value, 1);
  return is_small_constant(divisor) && divisor == LLVMGetOperand(remainder->value, 1) &&
         is_same_number(LLVMGetOperand(quotient->value, 0), LLVMGetOperand(remainder->value, 0)) &&
         (uint32_t)quotient->scale == (uint32_t)remainder->scale * low_bits(divisor);
}

// `tile[i / 16][i % 16]` is word i.
static void undo_divisions(const reader *r, sum *s) {
  for (uint32_t i = 0; i < s->terms.count && s->terms.count <= MAX_ROW_TERMS; ++i)
    WF_EACH (remainder, s->terms) {
      if (!are_quotient_and_remainder(&s->terms.at[i], remainder)) continue;
      const term whole = *remainder;
      const uint32_t other = (uint32_t)(remainder - s->terms.at);
      s->terms.at[WF_MAX(i, other)] = s->terms.at[--s->terms.count];
      s->terms.at[WF_MIN(i, other)] = s->terms.at[--s->terms.count];
      add_index(r, s, LLVMGetOperand(whole.value, 0), (uint32_t)whole.scale, 0);
      break;
    }
}

// Other terms may depend on the loop too, and then a second counter would only add work.
static void split_lone_counter(const reader *r, sum *s) {
  uint32_t loose = 0, index = 0;
  for (uint32_t i = 0; i < s->terms.count; ++i)
    if (!s->terms.at[i].is_subscript) ++loose, index = i;
  if (loose != 1) return;
  const term lone = s->terms.at[index];
  LLVMValueRef start = LLVMIsAPHINode(lone.value) && width_of(lone.value) >= 32
                           ? add_steps(r, s, lone.value, lone.scale)
                           : NULL;
  if (!start) return;
  s->terms.at[index] = s->terms.at[--s->terms.count];
  add_index(r, s, start, (uint32_t)lone.scale, 0);
}

static LLVMValueRef no_base(const wf_address_builder *self) {
  return LLVMGetUndef(LLVMPointerTypeInContext(LLVMGetModuleContext(self->module), WF_ADDRSPACE_SHARED));
}

// Its arms are filled in later, since they may lead back to it.
static const shadow *shadow_of(reader *r, LLVMValueRef choice) {
  wf_address_builder *self = r->self;
  shadow *made = wf_map_find(&self->shadows, choice);
  if (made) return made;
  made = WF_NEW(self->arena, shadow);
  LLVMValueRef base = no_base(self), zero = word(self, 0);
  LLVMPositionBuilderBefore(self->builder, choice);
  if (LLVMIsAPHINode(choice)) {
    *made = (shadow){.choice = choice, .base = LLVMBuildPhi(self->builder, LLVMTypeOf(base), "")};
    made->offset = LLVMBuildPhi(self->builder, word_type(self), "");
  } else {
    // Frozen, so that both agree and neither is folded while it has no arms.
    LLVMValueRef condition = LLVMBuildFreeze(self->builder, LLVMGetOperand(choice, 0), "");
    *made = (shadow){.choice = choice, .base = LLVMBuildSelect(self->builder, condition, base, base, "")};
    made->offset = LLVMBuildSelect(self->builder, condition, zero, zero, "");
  }
  wf_map_link(self->arena, &self->shadows, choice, made);
  WF_PUSH(self->arena, r->unfilled, made);
  return made;
}

// Adds what one operation adds to an address. Returns the address that it starts from, or null if it is none.
static LLVMValueRef step_back(const reader *r, sum *s, LLVMValueRef address) {
  switch (wf_opcode_of(address)) {
  case LLVMGetElementPtr: add_subscripts(r, s, address); return LLVMGetOperand(address, 0);
  case LLVMAddrSpaceCast:
  case LLVMPtrToInt:
  case LLVMTrunc:
  case LLVMZExt: return LLVMGetOperand(address, 0);
  case LLVMAdd: {
    const bool is_second = wf_map_get(r->self->owners, (uintptr_t)LLVMGetOperand(address, 1)) != 0;
    add_index(r, s, LLVMGetOperand(address, !is_second), 1, 0);
    return LLVMGetOperand(address, is_second);
  }
  default: return NULL;
  }
}

static sum take_apart(reader *r, LLVMValueRef pointer) {
  sum s = {0};
  for (LLVMValueRef source; (source = step_back(r, &s, pointer));) pointer = source;
  undo_divisions(r, &s);
  split_lone_counter(r, &s);
  const wf_mapped_origin *origin = wf_map_find(&r->self->origins, pointer);
  if (origin) {
    s.base = origin->base;
    s.constant += origin->start;
  } else if (LLVMIsUndef(pointer)) {
    s.base = no_base(r->self);
  } else {
    assert(LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer));
    const shadow *known = shadow_of(r, pointer);
    s.base = known->base;
    WF_PUSH(r->self->arena, s.terms, (term){known->offset, 1, .is_shadow = true});
  }
  return s;
}

static LLVMValueRef as_word(const wf_address_builder *self, LLVMValueRef value) {
  return LLVMBuildIntCast2(self->builder, value, word_type(self), true, "");
}

// Null stands for zero.
static LLVMValueRef plus(const wf_address_builder *self, LLVMValueRef a, LLVMValueRef b) {
  if (!a || !b) return a ? a : b;
  return LLVMBuildAdd(self->builder, a, b, "");
}

static LLVMValueRef times(const wf_address_builder *self, LLVMValueRef value, int64_t scale) {
  return scale == 1 ? value : LLVMBuildMul(self->builder, value, word(self, scale), "");
}

static LLVMValueRef total_of(const wf_address_builder *self, const sum *s) {
  LLVMValueRef total = NULL;
  WF_EACH (at, s->terms) total = plus(self, total, times(self, as_word(self, at->value), at->scale));
  return plus(self, total, s->constant || !total ? word(self, s->constant) : NULL);
}

static void fill_select(reader *r, const shadow *s) {
  for (unsigned i = 1; i < 3; ++i) {
    const sum arm = take_apart(r, LLVMGetOperand(s->choice, i));
    LLVMPositionBuilderBefore(r->self->builder, s->offset);
    LLVMSetOperand(s->base, i, arm.base);
    LLVMSetOperand(s->offset, i, total_of(r->self, &arm));
  }
}

static void fill_phi(reader *r, const shadow *s) {
  wf_map offsets = {0}; // a switch can be the same predecessor twice
  for (unsigned i = 0; i < LLVMCountIncoming(s->choice); ++i) {
    LLVMBasicBlockRef from = LLVMGetIncomingBlock(s->choice, i);
    sum arm = take_apart(r, LLVMGetIncomingValue(s->choice, i));
    LLVMPositionBuilderBefore(r->self->builder, LLVMGetBasicBlockTerminator(from));
    LLVMValueRef offset = wf_map_find(&offsets, from);
    if (!offset) offset = total_of(r->self, &arm);
    wf_map_link(r->self->arena, &offsets, from, offset);
    LLVMAddIncoming(s->base, &arm.base, &from, 1);
    LLVMAddIncoming(s->offset, &offset, &from, 1);
  }
}

// An offset as `rows * period + coarse + fine`, where `coarse` is a multiple of the map's grain.
typedef struct parts {
  sum rows, coarse, fine; // the scales and the constant of `rows` count periods
  bool is_bounded;        // `coarse + fine` is known to lie from `low` to `high`
  int64_t low, high;
} parts;

static parts sort_terms(const wf_address_builder *self, const wf_bank_map *map, const sum *s,
                        LLVMValueRef access) {
  const int32_t period = (int32_t)map->period, grain = (int32_t)wf_bank_map_grain(map);
  const int32_t constant = (int32_t)s->constant;
  parts p = {.is_bounded = s->terms.count <= MAX_ROW_TERMS};
  const int32_t rows = llabs(constant) <= MAX_TERM_BYTES ? constant / period : 0,
                rest = constant - (rows * period);
  p.rows.constant = (uint32_t)rows;
  p.fine.constant = (uint32_t)rest;
  p.low = p.high = rest;
  WF_EACH (at, s->terms) {
    int64_t low = 0, high = 0;
    const bool is_bounded = !at->is_shadow && is_small_at(self, at->value, access, at->scale, &low, &high);
    if (at->scale % period == 0 && (is_bounded || at->is_subscript) && p.rows.terms.count < MAX_ROW_TERMS) {
      WF_PUSH(self->arena, p.rows.terms, (term){.value = at->value, .scale = at->scale / period});
      continue;
    }
    sum *part = at->scale % grain == 0 ? &p.coarse : &p.fine;
    WF_PUSH(self->arena, part->terms, *at);
    p.is_bounded &= is_bounded;
    p.low += low;
    p.high += high;
  }
  return p;
}

// Rounds down. Null for zero.
static LLVMValueRef periods_in(const wf_address_builder *self, const wf_bank_map *map, const parts *p,
                               LLVMValueRef rest) {
  const uint32_t period = map->period;
  const bool is_positive = p->is_bounded && p->low >= 0;
  if (is_positive && p->high < period) return NULL;
  if (is_positive) return LLVMBuildUDiv(self->builder, rest, word(self, period), "");
  if (!(period & (period - 1)))
    return LLVMBuildAShr(self->builder, rest, word(self, __builtin_ctz(period)), "");
  const int64_t bias = DIVISION_BIAS / period;
  LLVMValueRef positive = plus(self, rest, word(self, bias * period));
  return plus(self, LLVMBuildUDiv(self->builder, positive, word(self, period), ""), word(self, -bias));
}

static LLVMValueRef advance(const wf_address_builder *self, LLVMValueRef pointer, LLVMValueRef count,
                            int64_t bytes) {
  if (!count || !bytes || LLVMIsNull(count)) return pointer;
  if (bytes < 0) count = LLVMBuildNeg(self->builder, count, "");
  LLVMTypeRef step = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(self->module)), llabs(bytes));
  return LLVMBuildGEP2(self->builder, step, pointer, &count, 1, "");
}

static LLVMValueRef advance_by_rows(const wf_address_builder *self, LLVMValueRef pointer, const sum *rows,
                                    int64_t pitch) {
  WF_EACH (at, rows->terms) pointer = advance(self, pointer, as_word(self, at->value), at->scale * pitch);
  return advance(self, pointer, word(self, rows->constant), pitch);
}

static LLVMValueRef swizzle_key(const wf_address_builder *self, const wf_bank_map *map, LLVMValueRef row) {
  LLVMBuilderRef b = self->builder;
  if (map->periods) {
    LLVMValueRef last = word(self, map->periods);
    LLVMValueRef inside = LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntULT, row, last, ""), row, last, "");
    row = LLVMBuildXor(b, inside, last, "");
  }
  return LLVMBuildAnd(b, times(self, row, map->step), word(self, wf_swizzled_bits(map)), "");
}

// The offset within a grain is added last, so that neighbours differ by constants and can be merged.
static LLVMValueRef put_together(const wf_address_builder *self, const wf_bank_map *map, LLVMValueRef base,
                                 const parts *p, unsigned width) {
  LLVMBuilderRef b = self->builder;
  const int64_t grain = wf_bank_map_grain(map);
  LLVMValueRef rest = total_of(self, &p->fine), within = NULL;
  if (width < grain) {
    within = LLVMBuildAnd(b, rest, word(self, grain - 1), "");
    rest = LLVMBuildAnd(b, rest, word(self, -grain), "");
  }
  if (p->coarse.terms.count) rest = plus(self, total_of(self, &p->coarse), rest);
  LLVMValueRef carried = periods_in(self, map, p, rest), address = NULL;
  if (map->kind != WF_BANKS_SWIZZLED) {
    address = advance_by_rows(self, base, &p->rows, map->period + map->step);
    address = advance(self, address, carried, map->step);
  } else {
    address = advance_by_rows(self, base, &p->rows, map->period);
    rest = LLVMBuildXor(b, rest, swizzle_key(self, map, plus(self, total_of(self, &p->rows), carried)), "");
  }
  return advance(self, advance(self, address, rest, 1), within, 1);
}

LLVMValueRef wf_build_mapped_address(wf_address_builder *self, const wf_bank_map *map, LLVMValueRef access,
                                     LLVMValueRef pointer) {
  assert(wf_access_bytes(access) <= wf_bank_map_grain(map));
  reader r = {.self = self, .period = map->period};
  const sum whole = take_apart(&r, pointer);
  while (r.unfilled.count) {
    const shadow *next = r.unfilled.at[--r.unfilled.count];
    (LLVMIsAPHINode(next->choice) ? fill_phi : fill_select)(&r, next);
  }
  const parts sorted = sort_terms(self, map, &whole, access);
  LLVMPositionBuilderBefore(self->builder, access);
  // cp.async may move as little as a word.
  return put_together(self, map, whole.base, &sorted,
                      wf_is_row_access(access) ? WF_BANK_BYTES : wf_access_width(access));
}
