// Moves, logic, shifts and bit fields.
#include "ops/ops.h"

static unsigned width(const ex_thread *t) { return t->now->form->type.bits; }
static bool is_signed(const ex_thread *t) { return t->now->form->type.kind == 's'; }
static uint64_t shift_left(uint64_t value, uint32_t count) { return count < 64 ? value << count : 0; }
static unsigned bit_length(uint64_t value) { return value ? 64 - (unsigned)__builtin_clzll(value) : 0; }
static uint32_t clamp_or_wrap(const ex_thread *t, uint32_t count) {
  return ex_has(t, EX_CLAMP) && count > 31 ? 32 : count % 32;
}

static uint64_t shift_right(const ex_thread *t, uint64_t extended, uint32_t count) {
  const uint64_t fill = is_signed(t) && (int64_t)extended < 0 ? UINT64_MAX : 0;
  return fill ^ (count < 64 ? (extended ^ fill) >> count : 0);
}

// Also packs and unpacks vectors.
static void run_mov(ex_thread *t) {
  const ex_operand *to = ex_operand_at(t->now, 0), *from = ex_operand_at(t->now, 1);
  uint64_t value = 0;
  for (uint32_t i = 0, parts = ex_member_count(from); i < parts; ++i)
    value |= shift_left(ex_truncate(ex_value(t, ex_member(from, i)), width(t) / parts), i * width(t) / parts);
  for (uint32_t i = 0, parts = ex_member_count(to); i < parts; ++i)
    ex_assign(t, ex_member(to, i), value >> i * (width(t) / parts));
}

static void run_selp(ex_thread *t) { ex_set(t, ex_raw(t, ex_raw(t, 3) ? 1 : 2)); }
static void run_and(ex_thread *t) { ex_set(t, ex_raw(t, 1) & ex_raw(t, 2)); }
static void run_or(ex_thread *t) { ex_set(t, ex_raw(t, 1) | ex_raw(t, 2)); }
static void run_xor(ex_thread *t) { ex_set(t, ex_raw(t, 1) ^ ex_raw(t, 2)); }
static void run_not(ex_thread *t) { ex_set(t, ~ex_raw(t, 1)); }
static void run_shl(ex_thread *t) { ex_set(t, shift_left(ex_raw(t, 1), ex_u32(t, 2))); }
static void run_shr(ex_thread *t) { ex_set(t, shift_right(t, ex_typed(t, 1), ex_u32(t, 2))); }
static void run_popc(ex_thread *t) { ex_set(t, (unsigned)__builtin_popcountll(ex_typed(t, 1))); }
static void run_clz(ex_thread *t) { ex_set(t, width(t) - bit_length(ex_typed(t, 1))); }

static void run_bmsk(ex_thread *t) {
  ex_set(t,
         shift_left(ex_truncate(UINT64_MAX, clamp_or_wrap(t, ex_u32(t, 2))), clamp_or_wrap(t, ex_u32(t, 1))));
}

static void run_szext(ex_thread *t) {
  const uint8_t bits = (uint8_t)clamp_or_wrap(t, ex_u32(t, 2));
  ex_set(t, bits ? ex_extend(ex_raw(t, 1), (ex_type){t->now->form->type.kind, bits}) : 0);
}

static void run_shf(ex_thread *t) {
  const uint64_t both = (uint64_t)ex_u32(t, 2) << 32 | ex_u32(t, 1);
  const uint32_t count = clamp_or_wrap(t, ex_u32(t, 3));
  ex_set(t, ex_has(t, EX_LEFT) ? both << count >> 32 : both >> count);
}

static void run_brev(ex_thread *t) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < width(t); ++bit) reversed = reversed << 1 | (ex_raw(t, 1) >> bit & 1);
  ex_set(t, reversed);
}

static void run_bfind(ex_thread *t) {
  const uint64_t value = ex_typed(t, 1);
  const unsigned length = bit_length(is_signed(t) && (int64_t)value < 0 ? ~value : value);
  ex_set(t, length && ex_has(t, EX_SHIFTAMT) ? width(t) - length : length - 1);
}

static void run_bfe(ex_thread *t) {
  const uint8_t length = (uint8_t)ex_u32(t, 3);
  const ex_type field = {t->now->form->type.kind, length < 64 ? length : 64};
  ex_set(t, length ? ex_extend(shift_right(t, ex_typed(t, 1), ex_u32(t, 2) & 0xFF), field) : 0);
}

static void run_bfi(ex_thread *t) {
  const uint32_t start = ex_u32(t, 3) & 0xFF;
  const uint64_t field = shift_left(ex_truncate(UINT64_MAX, ex_u32(t, 4) & 0xFF), start);
  ex_set(t, (ex_raw(t, 2) & ~field) | (shift_left(ex_raw(t, 1), start) & field));
}

static void run_prmt(ex_thread *t) {
  const uint64_t both = (uint64_t)ex_u32(t, 2) << 32 | ex_u32(t, 1);
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const uint32_t selector = ex_u32(t, 3) >> 4 * i;
    const uint64_t byte = both >> 8 * (selector & 7) & 0xFF;
    result |= (selector & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  ex_set(t, result);
}

static void run_lop3(ex_thread *t) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    uint32_t matching = ex_u32(t, 4) >> row & 1 ? UINT32_MAX : 0;
    for (unsigned input = 0; input < 3; ++input)
      matching &= row >> (2 - input) & 1 ? ex_u32(t, input + 1) : ~ex_u32(t, input + 1);
    result |= matching;
  }
  ex_set(t, result);
}

const ex_opcode EX_BIT_OPS[] = {
    {"mov", run_mov, NULL},     {"selp", run_selp, NULL}, {"and", run_and, NULL},   {"or", run_or, NULL},
    {"xor", run_xor, NULL},     {"not", run_not, NULL},   {"shl", run_shl, NULL},   {"shr", run_shr, NULL},
    {"shf", run_shf, NULL},     {"popc", run_popc, NULL}, {"clz", run_clz, NULL},   {"brev", run_brev, NULL},
    {"bfind", run_bfind, NULL}, {"bfe", run_bfe, NULL},   {"bfi", run_bfi, NULL},   {"bmsk", run_bmsk, NULL},
    {"szext", run_szext, NULL}, {"prmt", run_prmt, NULL}, {"lop3", run_lop3, NULL}, {0},
};
