// Whether two threads can touch one byte. Unknowns that all threads share cancel, and what is left is an
// interval for each thread, modulo each stride in turn:
//
//   s[t + 256 * i] against s[u + 256 * k]      modulo 256 they are t and u
//   if (t < h) s[t] against s[u + h]           t - h is negative, and u is not
#include "prove/state.h"

enum { MAX_MODULI = 5, MAX_SIGNATURE_NODES = 24 };

typedef enum meeting { NEVER, IN_WARP, ACROSS_WARPS } meeting;

typedef struct side {
  const wf_access *access;
  const wf_thread_set *threads;
  wf_terms sum;
} side;

typedef struct comparison {
  wf_prover *prover;
  side sides[2];
  uint32_t ordered_warps;
  uint8_t ordered_level;
  bool is_in_flight; // so that the first access races with its own thread too
  bool is_whole;     // the sums are the accesses' own, so each stays inside its object
} comparison;

typedef struct span {
  int64_t low, end;
  uint16_t thread;
  uint8_t side;
} span;

typedef struct spans {
  uint32_t count;
  span at[2 * WF_MAX_BLOCK_THREADS];
} spans;

static int64_t remainder_of(int64_t value, int64_t modulus) {
  return modulus & (modulus - 1) ? value - wf_floor_divide(value, modulus) * modulus : value & (modulus - 1);
}

// Returns the next free place.
static inline span *add_span(span *next, span added, int64_t modulus) {
  int64_t length = added.end - added.low;
  if (modulus) {
    added.low = length >= modulus ? 0 : remainder_of(added.low, modulus);
    added.end = added.low + WF_MIN(length, modulus);
  }
  if (modulus && added.end > modulus) *next++ = (span){0, added.end - modulus, added.thread, added.side};
  *next = added;
  return next + 1;
}

// Returns false if some offset has no limit. It may then have wrapped, which only a power of two survives.
static bool add_side(const comparison *self, unsigned which, int64_t modulus, spans *all) {
  const side *one = &self->sides[which];
  const wf_access *access = one->access;
  wf_terms sum = modulus ? wf_sum_modulo(&one->sum, modulus) : one->sum;
  wf_limits limits;
  wf_find_limits(&self->prover->domain, access->context.constraints, access->offset->base, &sum, &limits);
  int64_t start = wf_start_in_pool(self->prover, access->object);
  bool is_inside = self->is_whole && sum.count == one->sum.count;
  const wf_interval reach =
      is_inside ? (wf_interval){access->reach.low, access->reach.high + 1} : WF_ANY_WORD;
  const int64_t bytes = access->bytes;
  span *next = all->at;
  for (uint32_t warp = 0; warp < WF_MAX_WARPS; ++warp)
    for (uint32_t lanes = one->threads->lanes[warp]; lanes; lanes &= lanes - 1) {
      const uint32_t t = warp * WF_WARP_SIZE + (uint32_t)__builtin_ctz(lanes);
      const wf_interval range = wf_limits_at(&limits, t);
      if (!wf_is_finite(range)) return false;
      const int64_t low = WF_MAX(range.low, reach.low), end = WF_MIN(range.high + bytes, reach.high);
      if (range.low <= range.high && low < end)
        next = add_span(next, (span){low + start, end + start, (uint16_t)t, (uint8_t)which}, modulus);
    }
  all->count = (uint32_t)(next - all->at);
  return true;
}

// The furthest end so far, and the furthest of any other group.
typedef struct front {
  int64_t end, other_end;
  uint32_t group;
} front;

static bool passes(const front *known, int64_t position, uint32_t group) {
  return (known->group == group ? known->other_end : known->end) > position;
}

static void advance(front *known, int64_t end, uint32_t group) {
  if (group != known->group) known->other_end = WF_MAX(known->other_end, WF_MIN(end, known->end));
  if (end > known->end) *known = (front){end, known->other_end, group};
}

// Two touches by one group do not race.
static inline uint32_t group_of(const comparison *self, const span *touch) {
  uint32_t warp = touch->thread / WF_WARP_SIZE;
  const wf_access *a = self->sides[0].access, *b = self->sides[1].access;
  bool both_tiles = a->op->code == WF_OP_TILE && b->op->code == WF_OP_TILE;
  if (both_tiles || self->ordered_warps >> warp & 1) return WF_MAX_BLOCK_THREADS + warp;
  bool is_nobodys = self->is_in_flight || (a != b && (a->is_collective || b->is_collective));
  if (is_nobodys) return touch->side;
  return a->is_collective ? touch->thread : (uint32_t)touch->thread >> self->ordered_level;
}

static bool is_sorted(const spans *all) {
  for (uint32_t i = 1; i < all->count; ++i)
    if (all->at[i - 1].low > all->at[i].low) return false;
  return true;
}

// A radix sort over the bits in which the starts differ, which are seldom more than two digits. Each side
// usually rises with the thread, and needs none. Returns `all` or `room`.
static const spans *sort_spans(spans *all, spans *room) {
  enum { DIGIT_BITS = 7, DIGITS = 1 << DIGIT_BITS };
  if (is_sorted(all)) return all;
  const uint32_t count = room->count = all->count;
  int64_t least = INT64_MAX;
  uint64_t bits = 0;
  WF_EACH (one, *all) least = WF_MIN(least, one->low);
  WF_EACH (one, *all) bits |= (uint64_t)(one->low - least);
  while (bits) {
    const int shift = __builtin_ctzll(bits);
    uint16_t starts[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; ++i) ++starts[((uint64_t)(all->at[i].low - least) >> shift) % DIGITS + 1];
    for (unsigned digit = 1; digit < DIGITS; ++digit) starts[digit] += starts[digit - 1];
    for (uint32_t i = 0; i < count; ++i)
      room->at[starts[((uint64_t)(all->at[i].low - least) >> shift) % DIGITS]++] = all->at[i];
    spans *sorted = room;
    room = all;
    all = sorted;
    bits &= ~((uint64_t)(DIGITS - 1) << shift);
  }
  return all;
}

// What the spans of one side have covered so far.
typedef struct fronts {
  front warps, groups;
} fronts;

static inline meeting meet_span(const comparison *self, const span *touch, fronts *own, const fronts *other) {
  const uint32_t group = group_of(self, touch), warp = touch->thread / WF_WARP_SIZE;
  advance(&own->warps, touch->end, warp);
  advance(&own->groups, touch->end, group);
  if (other->warps.end <= touch->low) return NEVER;
  if (passes(&other->warps, touch->low, warp)) return ACROSS_WARPS;
  return passes(&other->groups, touch->low, group) ? IN_WARP : NEVER;
}

static meeting sweep(const comparison *self, int64_t modulus) {
  spans sides[2], rooms[2];
  for (unsigned which = 0; which < 2; ++which)
    if (!add_side(self, which, modulus, &sides[which])) return ACROSS_WARPS;
  const spans *first = sort_spans(&sides[0], &rooms[0]), *second = sort_spans(&sides[1], &rooms[1]);
  self->prover->domain.steps += 8ULL * (first->count + second->count);

  const front nothing = {INT64_MIN, INT64_MIN, WF_NEVER};
  fronts of_a = {nothing, nothing}, of_b = of_a;
  const span *a = first->at, *a_end = a + first->count, *b = second->at, *b_end = b + second->count;
  meeting worst = NEVER;
  while (worst != ACROSS_WARPS) {
    // Once a side is through, only what it still covers can be met.
    const bool is_a_left = a < a_end && (b < b_end || a->low < of_b.warps.end),
               is_b_left = b < b_end && (a < a_end || b->low < of_a.warps.end);
    if (!is_a_left && !is_b_left) break;
    const meeting found = is_a_left && (!is_b_left || a->low <= b->low) ? meet_span(self, a++, &of_a, &of_b)
                                                                        : meet_span(self, b++, &of_b, &of_a);
    worst = WF_MAX(worst, found);
  }
  return worst;
}

static bool is_bounded(const comparison *self, const side *one) {
  return wf_is_finite(wf_range_of(&self->prover->domain, &one->access->context, &(wf_form){.sum = one->sum}));
}

static meeting try_moduli(const comparison *self) {
  meeting best = sweep(self, 0);
  bool may_wrap = !is_bounded(self, &self->sides[0]) || !is_bounded(self, &self->sides[1]);
  int64_t tried[MAX_MODULI];
  unsigned count = 0;
  for (unsigned which = 0; which < 2; ++which)
    WF_EACH (summand, self->sides[which].sum) {
      int64_t modulus = llabs(summand->scale);
      if (may_wrap) modulus &= -modulus;
      bool is_new = modulus > 1 && count < MAX_MODULI;
      for (unsigned i = 0; i < count; ++i) is_new &= tried[i] != modulus;
      if (best == NEVER || !is_new) continue;
      meeting found = sweep(self, tried[count++] = modulus);
      best = WF_MIN(best, found);
    }
  return best;
}

static wf_terms shared_part(const comparison *self, unsigned which) {
  wf_terms shared = {0};
  WF_EACH (summand, self->sides[which].sum)
    if (wf_cancels(summand->unknown, self->sides[0].access, self->sides[1].access))
      shared.at[shared.count++] = *summand;
  return shared;
}

// Either side's shared unknowns can move to the other, whose branches may limit them better.
static meeting find_meeting(const comparison *self) {
  meeting best = ACROSS_WARPS;
  for (unsigned which = 0; which < 2 && best != NEVER; ++which) {
    comparison moved = *self;
    wf_terms shared = shared_part(self, which);
    moved.is_whole = false;
    if (!shared.count || !wf_add_sums(&moved.sides[0].sum, -1, &shared) ||
        !wf_add_sums(&moved.sides[1].sum, -1, &shared))
      continue;
    meeting found = try_moduli(&moved);
    best = WF_MIN(best, found);
  }
  meeting plain = best == NEVER ? NEVER : try_moduli(self);
  return WF_MIN(best, plain);
}

static uint64_t side_key(const comparison *self, const side *one) {
  const wf_access *access = one->access;
  uint64_t key =
      wf_mix2((uint64_t)access->bytes << 8 | (uint64_t)access->op->code << 1 | access->is_collective,
              access->offset->base.lanes ? access->offset->base.lanes->id : 0);
  for (unsigned warp = 0; warp * WF_WARP_SIZE < self->prover->domain.threads; ++warp)
    key = wf_mix(key + one->threads->lanes[warp]);
  return key;
}

static bool is_concrete(const wf_access *access) {
  const wf_vector base = access->offset->base;
  return wf_is_concrete(access->offset) && wf_least_lane(base) >= 0 &&
         (uint64_t)(wf_greatest_lane(base) + access->bytes) <= access->object->size;
}

// The accesses of an unrolled loop mostly differ by the same few distances.
static meeting remembered_meeting(const comparison *self) {
  const wf_access *a = self->sides[0].access, *b = self->sides[1].access;
  if (!is_concrete(a) || !is_concrete(b) || a->object != b->object) return find_meeting(self);
  uint64_t key = wf_mix2(side_key(self, &self->sides[0]), side_key(self, &self->sides[1]));
  key = wf_mix2(key, (uint64_t)(a->offset->base.constant - b->offset->base.constant));
  key = wf_mix2(key, self->ordered_level);
  key = wf_mix2(key, (uint64_t)self->ordered_warps << 2 | (uint64_t)(a == b) << 1 | self->is_in_flight) >> 1;
  uint64_t *known = wf_map_slot(self->prover->domain.arena, &self->prover->verdicts, key);
  self->prover->domain.steps += WF_MAX_WARPS;
  if (!*known) *known = find_meeting(self) + 1;
  return (meeting)(*known - 1);
}

static bool may_share_bytes(const wf_prover *prover, const wf_access *a, const wf_access *b) {
  const uint64_t *pool = prover->claim->pool_offsets;
  bool are_pooled = pool && pool[a->object->id] != WF_NOT_POOLED && pool[b->object->id] != WF_NOT_POOLED;
  // With a pool, the question is only what the overlaps add.
  if (pool ? !are_pooled || a->object == b->object : a->object != b->object) return false;
  int64_t shift = wf_start_in_pool(prover, b->object) - wf_start_in_pool(prover, a->object);
  return a->reach.low <= b->reach.high + shift && b->reach.low + shift <= a->reach.high;
}

// Equal for two threads' values only if they are equal. Zero if that cannot be told.
static uint64_t signature_of(const wf_access *const sides[2], const wf_form *form, uint32_t thread,
                             unsigned *budget) {
  uint64_t key = wf_mix((uint64_t)wf_lane(form->base, thread) + 1);
  WF_EACH (summand, form->sum) {
    const wf_unknown *unknown = summand->unknown;
    uint64_t own = unknown->id;
    if (!wf_cancels(unknown, sides[0], sides[1])) {
      if (!unknown->operands[0] || unknown->kind == WF_UNKNOWN_CHOICE || !*budget) return 0;
      --*budget;
      own = wf_function_key(unknown);
      for (unsigned i = 0; i < WF_COUNT_OF(unknown->operands) && unknown->operands[i]; ++i) {
        uint64_t operand = signature_of(sides, unknown->operands[i], thread, budget);
        if (!operand) return 0;
        own = wf_mix2(own, operand);
      }
    }
    key += wf_mix2(own, (uint64_t)summand->scale);
  }
  return key | 1;
}

// Aligned stores of one size either coincide or miss, and those that coincide do no harm if their values
// agree.
static bool stores_agree(wf_prover *prover, const wf_access *a, const wf_access *b) {
  const wf_access *const sides[2] = {a, b};
  if (!a->value || !b->value || a->bytes != b->bytes || a->object != b->object) return false;
  if (wf_same_form(a->value, b->value) && wf_form_level(a->value) >= WF_LEVEL_BLOCK)
    return signature_of(sides, a->value, 0, &(unsigned){0}) != 0;
  if (!prover->relevance.follows_values || !wf_same_sum(&a->offset->sum, &b->offset->sum)) return false;
  WF_EACH (summand, a->offset->sum)
    if (!wf_cancels(summand->unknown, a, b)) return false;

  wf_arena arena = {0};
  wf_map by_offset = {0};
  bool agree = true;
  for (unsigned which = 0; which < 2; ++which)
    WF_EACH_MEMBER (t, &sides[which]->context.threads) {
      uint64_t signature =
          agree ? signature_of(sides, sides[which]->value, t, &(unsigned){MAX_SIGNATURE_NODES}) : 0;
      uint64_t *known =
          wf_map_slot(&arena, &by_offset, (uint64_t)wf_lane(sides[which]->offset->base, t) << 1);
      agree = signature && (!*known || *known == signature);
      *known = signature;
    }
  prover->domain.steps += 16ULL * prover->domain.threads;
  wf_arena_free(&arena);
  return agree;
}

static bool can_conflict(const wf_access *a, const wf_access *b) {
  return (a->writes || b->writes) && !(a->object == b->object && a->is_atomic && b->is_atomic);
}

static void leave_open(wf_prover *prover, const wf_pending *first, const wf_access *second, meeting found) {
  wf_proof *proof = &prover->proof;
  const wf_suspect suspect = {
      first->access, second, first->only_if, first->ordered_warps, first->ordered_level, first->flight != 0};
  uint64_t *position =
      wf_map_slot(prover->results, &proof->index, wf_pair_key(first->access->op, second->op));
  if (!*position) {
    WF_PUSH(prover->results, proof->open, (wf_open_pair){.first = first->access->op, .second = second->op});
    WF_PUSH(prover->domain.arena, prover->suspects, suspect);
    *position = proof->open.count;
  }
  if (found != ACROSS_WARPS) return;
  proof->open.at[*position - 1].crosses_warps = true;
  prover->suspects.at[*position - 1] = suspect;
}

wf_checkpoint wf_save_pairs(const wf_prover *prover) {
  return (wf_checkpoint){prover->proof.open.count, prover->distrusts_barriers};
}

void wf_restore_pairs(wf_prover *prover, wf_checkpoint checkpoint) {
  wf_proof *proof = &prover->proof;
  for (uint32_t i = checkpoint.count; i < proof->open.count; ++i)
    *wf_map_slot(prover->results, &proof->index,
                 wf_pair_key(proof->open.at[i].first, proof->open.at[i].second)) = 0;
  prover->suspects.count = proof->open.count = checkpoint.count;
  prover->distrusts_barriers = checkpoint.distrusts_barriers;
}

void wf_compare_accesses(wf_prover *prover, const wf_pending *first, const wf_access *second,
                         const wf_thread_set *threads) {
  const wf_access *a = first->access;
  ++prover->domain.steps;
  if (!can_conflict(a, second) || !may_share_bytes(prover, a, second)) return;
  uint64_t position = wf_map_get(&prover->proof.index, wf_pair_key(a->op, second->op));
  if (position && prover->proof.open.at[position - 1].crosses_warps) return;
  const comparison self = {prover,
                           {{a, &a->context.threads, a->offset->sum}, {second, threads, second->offset->sum}},
                           first->ordered_warps,
                           first->ordered_level,
                           first->flight != 0,
                           .is_whole = true};
  meeting found = remembered_meeting(&self);
  if (found != NEVER && !stores_agree(prover, a, second)) leave_open(prover, first, second, found);
}
