// Local search for inputs under which an open pair meets. The unknowns' definitions are evaluated directly,
// which is far cheaper than a run; a run then has to confirm the result.
//
//   s[t] = x; y = s[t ^ (1 << (n + 1))];      n = 4 makes threads 0 and 32 meet
#include "prove/state.h"

#include "analysis/address.h"
#include "ir/compute.h"

#include <stdlib.h>

enum {
  MAX_VARIABLES = 12,
  MAX_EVALUATIONS = 60000,
  MAX_DEPTH = 40,
  KNOWN_VALUES = 256,
  MAX_RESTARTS = 24,
  MAX_SURVEYS = 10,
  MAX_SWEEPS = 3,
  ROOMY_INPUT = 256,
  ROOMY_TURNS = 6,
  MAX_CONDITIONS = 24
};

static const int64_t LARGEST_INPUT = 1 << 24;

// An unknown with no definition. One that is no input may have another value on each side.
typedef struct variable {
  const wf_unknown *unknown;
  unsigned side;
  int64_t value;
} variable;

// Definitions share their operands, so within one side's cost each unknown is worked out once.
typedef struct known_value {
  const wf_unknown *unknown;
  uint32_t round;
  uint32_t evaluations; // that it stands for
  int64_t value;
} known_value;

typedef struct search {
  wf_prover *prover;
  const wf_access *sides[2];
  const wf_suspect *suspect;
  uint32_t threads[2];
  variable variables[MAX_VARIABLES];
  uint32_t count, evaluations;
  uint64_t ways;          // a bit for each choice in an address: the side of it to aim for
  uint32_t rounds, round; // of side_cost: how many there were, and the present one or zero
  known_value known[KNOWN_VALUES];
} search;

static bool is_input(const search *self, const wf_unknown *unknown) {
  return unknown->kind == WF_UNKNOWN_FREE && unknown->op && unknown->op->block &&
         wf_is_input(self->prover->facts, unknown->op);
}

static int64_t clamped(const search *self, const wf_unknown *unknown, int64_t value) {
  bool is_size = unknown->op && unknown->op->code == WF_OP_ARGUMENT;
  if (is_size && value > 0 && self->prover->claim->wants_powers_of_two)
    value = 1LL << (63 - __builtin_clzll((uint64_t)value));
  return WF_MIN(WF_MAX(value, WF_MAX(unknown->range.low, 0)), WF_MIN(unknown->range.high, LARGEST_INPUT));
}

static int64_t variable_value(search *self, const wf_unknown *unknown, unsigned side) {
  bool input = is_input(self, unknown);
  if (input || wf_cancels(unknown, self->sides[0], self->sides[1])) side = 0;
  for (const variable *known = self->variables; known < self->variables + self->count; ++known)
    if (known->side == side && (known->unknown == unknown || (input && known->unknown->op == unknown->op)))
      return known->value;
  int64_t value = clamped(self, unknown, input);
  if (self->count < MAX_VARIABLES) self->variables[self->count++] = (variable){unknown, side, value};
  return value;
}

static int64_t unknown_value(search *self, const wf_unknown *unknown, unsigned side, unsigned depth);

static int64_t sum_value(search *self, const wf_terms *sum, unsigned side, unsigned depth) {
  uint64_t total = 0;
  WF_EACH (summand, *sum)
    total += (uint64_t)summand->scale * (uint64_t)unknown_value(self, summand->unknown, side, depth);
  return (int64_t)total;
}

static int64_t form_value(search *self, const wf_form *form, unsigned side, unsigned depth) {
  if (!form) return 0;
  return (int64_t)((uint64_t)wf_lane(form->base, self->threads[side]) +
                   (uint64_t)sum_value(self, &form->sum, side, depth));
}

// How far the constraints are from holding.
static double violation(search *self, const wf_constraint *list, unsigned side, unsigned depth) {
  double total = 0;
  for (unsigned i = 0; list && i < MAX_CONDITIONS; ++i, list = list->next) {
    double excess =
        (double)sum_value(self, &list->sum, side, depth) - (double)wf_lane(list->limit, self->threads[side]);
    total += WF_MAX(list->is_upper ? excess : -excess, 0);
  }
  return total;
}

static int64_t chosen_value(search *self, const wf_unknown *choice, unsigned side, unsigned depth) {
  const wf_context *first = choice->contexts[0];
  bool takes_first = wf_has_thread(&first->threads, self->threads[side]) &&
                     violation(self, first->constraints, side, depth) == 0;
  return form_value(self, choice->operands[!takes_first], side, depth);
}

static int64_t computed_value(const wf_unknown *unknown, const int64_t in[3]) {
  const wf_op *op = unknown->op;
  uint64_t operands[3] = {0};
  for (unsigned i = 0; i < 3 && op->args[i]; ++i)
    operands[i] = (uint64_t)in[i] & wf_low_mask(op->args[i]->bits);
  uint64_t result = wf_compute(op->code, op->bits, op->variant, operands[0], operands[1], operands[2]);
  return unknown->range.low < 0 ? wf_signed(result, op->bits) : (int64_t)result;
}

static int64_t defined_value(search *self, const wf_unknown *unknown, unsigned side, unsigned depth) {
  if (unknown->kind <= WF_UNKNOWN_ITERATION) return variable_value(self, unknown, side);
  if (unknown->kind == WF_UNKNOWN_CHOICE) return chosen_value(self, unknown, side, depth);
  int64_t in[3];
  for (unsigned i = 0; i < 3; ++i) in[i] = form_value(self, unknown->operands[i], side, depth);
  switch (unknown->kind) {
  case WF_UNKNOWN_QUOTIENT: return wf_floor_divide(in[0], unknown->number);
  case WF_UNKNOWN_PRODUCT: return (int64_t)((uint64_t)in[0] * (uint64_t)in[1]);
  case WF_UNKNOWN_AT_LEAST_ZERO: return in[0] >= 0;
  case WF_UNKNOWN_IS_ZERO: return in[0] == 0;
  default: return computed_value(unknown, in);
  }
}

static int64_t unknown_value(search *self, const wf_unknown *unknown, unsigned side, unsigned depth) {
  if (++self->evaluations > MAX_EVALUATIONS || ++depth > MAX_DEPTH) return 0;
  if (!self->round) return defined_value(self, unknown, side, depth);
  known_value *known = &self->known[unknown->id % KNOWN_VALUES];
  if (known->unknown == unknown && known->round == self->round) {
    self->evaluations += known->evaluations;
    return known->value;
  }
  const uint32_t before = self->evaluations;
  const int64_t value = defined_value(self, unknown, side, depth);
  *known = (known_value){unknown, self->round, self->evaluations - before, value};
  return value;
}

static double offset_of(search *self, unsigned side) {
  return (double)form_value(self, self->sides[side]->offset, side, 0);
}

static double side_cost(search *self, unsigned side) {
  const wf_access *access = self->sides[side];
  self->round = ++self->rounds;
  double offset = offset_of(self, side), last = (double)access->reach.high + 1 - (double)access->bytes;
  double outside = WF_MAX((double)access->reach.low - offset, 0) + WF_MAX(offset - last, 0);
  WF_EACH (summand, access->offset->sum) {
    const wf_unknown *choice = summand->unknown;
    if (choice->kind == WF_UNKNOWN_CHOICE && self->ways)
      outside += violation(self, choice->contexts[self->ways >> choice->id % 64 & 1]->constraints, side, 0);
  }
  const double cost = outside + violation(self, access->context.constraints, side, 0);
  self->round = 0;
  return cost;
}

static double path_cost(search *self) {
  return side_cost(self, 0) + side_cost(self, 1) + violation(self, self->suspect->only_if, 0, 0);
}

static void try_value(search *self, variable *changed, int64_t value, double *best) {
  int64_t before = changed->value;
  changed->value = clamped(self, changed->unknown, value);
  double cost = changed->value == before ? *best : path_cost(self);
  if (cost < *best)
    *best = cost;
  else
    changed->value = before;
}

// Each variable in turn moves by the remaining cost, and then by ever smaller powers of two.
static bool reach_both(search *self) {
  double best = path_cost(self);
  for (unsigned sweep = 0; sweep < MAX_SWEEPS; ++sweep)
    for (variable *at = self->variables; at < self->variables + self->count && best > 0; ++at) {
      int64_t gap = (int64_t)WF_MIN(best, (double)LARGEST_INPUT);
      try_value(self, at, at->value + gap, &best);
      for (int64_t step = 1; step <= LARGEST_INPUT >> 8 && best > 0; step *= 2)
        try_value(self, at, at->value + step, &best);
      for (int64_t step = LARGEST_INPUT >> 8; step && best > 0; step /= 2) {
        try_value(self, at, at->value - step, &best);
        try_value(self, at, at->value + step, &best);
      }
    }
  return best == 0;
}

static bool can_race(const search *self, uint32_t a, uint32_t b, bool across_warps) {
  if (a / WF_WARP_SIZE != b / WF_WARP_SIZE) return true;
  if (across_warps || a == b) return false;
  if (!((a ^ b) >> self->suspect->ordered_level)) return false;
  return !(self->suspect->ordered_warps >> a / WF_WARP_SIZE & 1);
}

// Looks among the threads of one side for one that meets the other side's.
static bool find_partner(search *self, unsigned side, bool across_warps) {
  const wf_access *access = self->sides[side];
  double target = offset_of(self, !side);
  WF_EACH_MEMBER (t, &access->context.threads) {
    if (self->evaluations > MAX_EVALUATIONS) return false;
    if (!can_race(self, self->threads[!side], t, across_warps)) continue;
    self->threads[side] = t;
    double offset = offset_of(self, side);
    bool overlaps =
        offset < target + (double)self->sides[!side]->bytes && target < offset + (double)access->bytes;
    if (overlaps && path_cost(self) == 0) return self->evaluations <= MAX_EVALUATIONS;
  }
  return false;
}

static uint32_t pick_thread(const search *self, unsigned side, uint64_t random) {
  const wf_thread_set *threads = &self->sides[side]->context.threads;
  uint32_t thread = wf_next_thread(threads, (uint32_t)(random % self->prover->domain.threads));
  return thread < WF_MAX_BLOCK_THREADS ? thread : wf_next_thread(threads, 0);
}

// Small values first, then powers of two.
static void restart(search *self, unsigned attempt) {
  self->ways = attempt % 3 ? wf_mix(attempt / 3 + 1) ^ (attempt % 3 - 1) * UINT64_MAX : 0;
  for (unsigned side = 0; side < 2; ++side)
    self->threads[side] =
        pick_thread(self, side, attempt ? wf_mix2(attempt, side) : self->prover->domain.threads / 2);
  path_cost(self);
  for (uint32_t i = 0; i < self->count; ++i) {
    variable *at = &self->variables[i];
    uint64_t random = i ? wf_mix2(attempt, i) : attempt / 2;
    int64_t value = attempt % 2 ? 2LL << random % 10 : (int64_t)(1 + random % 8);
    at->value =
        clamped(self, at->unknown, is_input(self, at->unknown) ? value : (int64_t)(random % 2 * attempt / 4));
  }
}

static bool is_argument(const search *self, const variable *at) {
  return is_input(self, at->unknown) && at->unknown->op->code == WF_OP_ARGUMENT;
}

// A count of rows or items is often the block's own.
static void fit_to_block(search *self) {
  const unsigned *block = self->prover->claim->block;
  for (variable *at = self->variables; at < self->variables + self->count; ++at)
    if (is_argument(self, at)) at->value = clamped(self, at->unknown, block[block[1] > 1]);
}

// A pitch of 1 makes all rows meet, and no run is believed in which they do. So where there are several
// arguments, each in turn is first tried with room to spare.
static bool find_with_room(search *self, bool across_warps) {
  restart(self, 0);
  unsigned arguments = 0;
  for (uint32_t i = 0; i < self->count; ++i) arguments += is_argument(self, &self->variables[i]);
  for (uint32_t i = 0; arguments > 1 && i < self->count; ++i)
    for (unsigned turn = 0; turn < ROOMY_TURNS && is_argument(self, &self->variables[i]); ++turn) {
      const unsigned side = turn % 2;
      restart(self, turn < 2 ? 0 : turn - side - 2);
      if (turn < 2) fit_to_block(self);
      self->variables[i].value = clamped(self, self->variables[i].unknown, ROOMY_INPUT);
      if (path_cost(self) == 0 && find_partner(self, side, across_warps)) return true;
    }
  return false;
}

// Where a thread's access starts.
typedef struct position {
  int64_t offset;
  uint32_t thread;
} position;

typedef struct positions {
  uint32_t count;
  position at[WF_MAX_BLOCK_THREADS];
} positions;

static int compare_positions(const void *a, const void *b) {
  const position *left = a, *right = b;
  return left->offset != right->offset ? WF_COMPARE(left->offset, right->offset)
                                       : WF_COMPARE(left->thread, right->thread);
}

static void find_positions(search *self, unsigned side, positions *all) {
  const wf_access *access = self->sides[side];
  const bool is_shared = wf_sum_level(&access->offset->sum) >= WF_LEVEL_BLOCK;
  int64_t sum = 0;
  all->count = 0;
  WF_EACH_MEMBER (t, &access->context.threads) {
    self->threads[side] = t;
    if (!is_shared || t == wf_next_thread(&access->context.threads, 0))
      sum = sum_value(self, &access->offset->sum, side, 0);
    const int64_t offset = (int64_t)((uint64_t)sum + (uint64_t)wf_lane(access->offset->base, t));
    if (offset >= access->reach.low && offset <= access->reach.high)
      all->at[all->count++] = (position){offset, t};
    ++self->evaluations;
  }
  qsort(all->at, all->count, sizeof *all->at, compare_positions);
}

// Looks among all pairs of threads, by a merge of the two sides' offsets.
static bool find_any_pair(search *self, bool across_warps) {
  positions sides[2];
  for (unsigned side = 0; side < 2; ++side) find_positions(self, side, &sides[side]);
  const position *first = sides[1].at, *end = first + sides[1].count;
  WF_EACH (own, sides[0]) {
    while (first < end && first->offset + self->sides[1]->bytes <= own->offset) ++first;
    for (const position *other = first; other < end && other->offset < own->offset + self->sides[0]->bytes;
         ++other) {
      if (++self->evaluations > MAX_EVALUATIONS) return false;
      const bool is_own_copy = self->suspect->is_in_flight && !across_warps && own->thread == other->thread;
      if (!is_own_copy && !can_race(self, own->thread, other->thread, across_warps)) continue;
      self->threads[0] = own->thread;
      self->threads[1] = other->thread;
      if (path_cost(self) == 0) return self->evaluations <= MAX_EVALUATIONS;
    }
  }
  return false;
}

// An argument that is only added to an address may well be zero, which a pitch or a count may not.
static bool is_added(const search *self, const variable *at) {
  for (unsigned side = 0; side < 2; ++side)
    WF_EACH (summand, self->sides[side]->offset->sum)
      if (summand->unknown == at->unknown) return true;
  return false;
}

// Some pairs meet for only a few threads, as `s[t + shift]` and `s[0]` do.
static bool find_among_all(search *self, bool across_warps) {
  static const int64_t LIKELY[MAX_SURVEYS] = {3, 2, 1, 0, 16, 5, 32, 7, 8, 4};
  for (unsigned attempt = 0; attempt < MAX_SURVEYS && self->evaluations < MAX_EVALUATIONS; ++attempt) {
    restart(self, 3 * attempt);
    bool has_argument = false;
    for (variable *at = self->variables; at < self->variables + self->count; ++at) {
      if (!is_argument(self, at)) continue;
      has_argument = true;
      if (LIKELY[attempt] || is_added(self, at)) at->value = clamped(self, at->unknown, LIKELY[attempt]);
    }
    if (!has_argument) return false;
    if (reach_both(self) && find_any_pair(self, across_warps)) return true;
  }
  return false;
}

static bool is_shift(const search *self) {
  const wf_unknown *only = NULL;
  wf_terms difference = self->sides[0]->offset->sum;
  if (!wf_add_sums(&difference, -1, &self->sides[1]->offset->sum)) return false;
  WF_EACH (summand, difference) {
    const bool is_wrap = summand->scale % (1LL << 32) == 0;
    if (is_wrap) continue;
    if (only || !is_input(self, summand->unknown)) return false;
    only = summand->unknown;
  }
  return only && only->op->code == WF_OP_ARGUMENT;
}

static const wf_witness *record(const search *self) {
  wf_arena *arena = self->prover->results;
  wf_witness *witness = WF_NEW(arena, wf_witness);
  witness->is_shift = is_shift(self);
  for (const variable *at = self->variables; at < self->variables + self->count; ++at) {
    if (is_input(self, at->unknown))
      WF_PUSH(arena, witness->inputs, (wf_input_choice){at->unknown->op, (uint64_t)at->value});
    if (at->unknown->kind == WF_UNKNOWN_ITERATION)
      WF_PUSH(arena, witness->runs,
              (wf_loop_run){at->unknown->op->block->loop, (uint64_t)(at->value * at->unknown->number) + 2});
  }
  return witness;
}

const wf_witness *wf_find_witness(wf_prover *prover, const wf_suspect *suspect, bool across_warps) {
  search self = {.prover = prover, .sides = {suspect->first, suspect->second}, .suspect = suspect};
  // The side with fewer unknowns is the cheaper one to go through.
  const unsigned scanned = suspect->second->offset->sum.count < suspect->first->offset->sum.count;
  bool found = find_with_room(&self, across_warps);
  prover->domain.steps += self.evaluations;
  self.evaluations = 0;
  for (unsigned attempt = 0; attempt < MAX_RESTARTS && !found && self.evaluations < MAX_EVALUATIONS;
       ++attempt) {
    restart(&self, attempt);
    found = reach_both(&self) && find_partner(&self, scanned, across_warps);
  }
  found = found || find_among_all(&self, across_warps);
  prover->domain.steps += self.evaluations;
  return found ? record(&self) : NULL;
}
