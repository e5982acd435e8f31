#include "analysis/guards.h"

#include "support/math.h"

enum { MAX_GUARD_DEPTH = 200 };

static const wf_formula *edge_condition(wf_symbolic *s, const wf_block *from, const wf_block *to) {
  if (from->successors.count == 1) return wf_number(&s->set, 1);
  const wf_formula *chosen = wf_value_of(s, wf_terminator(from)->args[WF_VALUE], from, false);
  const wf_formula *condition = wf_number(&s->set, 0);
  for (uint32_t i = 0; i < from->successors.count; ++i) {
    if (from->successors.at[i] != to) continue;
    const wf_formula *taken = !i && chosen->low == 0 && chosen->high == 1
                                  ? wf_negation(&s->set, chosen)
                                  : wf_apply(&s->set, WARPFENCE_NEED_EQUAL, chosen, wf_number(&s->set, i));
    condition = wf_apply(&s->set, WARPFENCE_NEED_OR, condition, taken);
  }
  return condition;
}

const wf_formula *wf_arrival_condition(wf_symbolic *s, const wf_block *from, const wf_block *to) {
  const wf_block *dominator = wf_dominator_of(s, to);
  const wf_formula *condition = wf_loop_contains(from->loop, to) ? edge_condition(s, from, to) : NULL;
  while (condition && from->index > dominator->index) {
    const wf_guard guard = wf_guard_of(s, from);
    from = guard.from;
    condition = from && wf_loop_contains(from->loop, to)
                    ? wf_apply(&s->set, WARPFENCE_NEED_AND, condition, guard.condition)
                    : NULL;
  }
  return condition;
}

static wf_guard find_guard(wf_symbolic *s, const wf_block *block) {
  const wf_block *from = wf_dominator_of(s, block);
  if (!from) return (wf_guard){NULL, wf_number(&s->set, 1)};
  // Steps out of the loops that have ended, whose conditions no longer mean anything.
  while (!wf_loop_contains(from->loop, block)) from = wf_dominator_of(s, from->loop->header);
  if (wf_always_reaches(&s->joins, from, block)) return (wf_guard){from, wf_number(&s->set, 1)};

  const wf_formula *condition = s->depth < MAX_GUARD_DEPTH ? wf_number(&s->set, 0) : NULL;
  WF_EACH (previous, block->predecessors)
    if (condition && !wf_goes_back(*previous, block))
      condition = wf_apply(&s->set, WARPFENCE_NEED_OR, condition, wf_arrival_condition(s, *previous, block));
  if (condition && from == wf_dominator_of(s, block)) return (wf_guard){from, condition};
  return (wf_guard){from, wf_new_symbol(s, (wf_symbol_meaning){.kind = WF_SYMBOL_VARYING}, 0, 1)};
}

wf_guard wf_guard_of(wf_symbolic *s, const wf_block *block) {
  const wf_guard *known = wf_map_find(&s->guards, block);
  if (known) return *known;
  ++s->depth;
  wf_guard guard = find_guard(s, block);
  --s->depth;
  wf_map_link(s->set.arena, &s->guards, block, wf_copy(s->set.arena, &guard, sizeof guard));
  return guard;
}

const wf_formula *wf_predicate_of(wf_symbolic *s, const wf_op *op) {
  const wf_formula *zero = wf_number(&s->set, 0);
  if (!op->guard) return wf_negation(&s->set, zero);
  return wf_negation(&s->set, wf_negation(&s->set, wf_value_of(s, op->guard, op->block, false)));
}

void wf_add_conditions(wf_symbolic *s, wf_conditions *conditions, const wf_formula *conjunction) {
  if (wf_equals(conjunction, 1)) return;
  WF_EACH (known, *conditions)
    if (*known == conjunction) return;
  const wf_formula *a = conjunction->a, *b = conjunction->b;
  if (conjunction->step.operation == WARPFENCE_NEED_AND && a->low >= 0 && b->low >= 0 &&
      (a->high | b->high) <= 1) {
    wf_add_conditions(s, conditions, a);
    wf_add_conditions(s, conditions, b);
  } else {
    WF_PUSH(s->set.arena, *conditions, conjunction);
  }
}

const wf_formula *wf_step_of(wf_symbolic *s, const wf_op *phi) {
  const wf_induction counter = wf_induction_of(phi);
  if (!counter.initial || !counter.step || counter.progression != WF_PROGRESSION_ADDS) return NULL;
  const wf_formula *amount = wf_value_of(s, counter.step, phi->block, true);
  return wf_product(&s->set, wf_number(&s->set, counter.next->code == WF_OP_SUB ? -1 : 1), amount);
}

// The one block that can leave the loop, if every iteration runs it once.
static const wf_block *sole_test_of(const wf_symbolic *s, const wf_loop *loop) {
  const wf_blocks *exits = &s->joins.exits[loop->id];
  if (exits->count != 1 || exits->at[0]->predecessors.count != 1) return NULL;
  const wf_block *test = exits->at[0]->predecessors.at[0];
  WF_EACH (latch, loop->header->predecessors)
    if (wf_goes_back(*latch, loop->header) && !wf_dominates(&s->facts->flow, test, *latch)) return NULL;
  return test->loop == loop && test->successors.count == 2 ? test : NULL;
}

// The loop goes on while `counter` is below `bound`, or above it if `falls`.
typedef struct loop_test {
  const wf_op *counter, *bound;
  bool is_signed, falls, includes_bound;
} loop_test;

static bool is_negation(const wf_op *op) {
  return (op->code == WF_OP_EQ || op->code == WF_OP_XOR) && op->args[0]->bits == 1 &&
         wf_is_constant(op->args[1]) && op->args[1]->number == (op->code == WF_OP_XOR);
}

static bool read_test(const wf_block *block, loop_test *test) {
  const wf_op *compare = wf_terminator(block)->args[WF_VALUE];
  bool negated = wf_loop_contains(block->loop, block->successors.at[0]);
  for (; is_negation(compare); compare = compare->args[0]) negated = !negated;
  if (!wf_is_comparison(compare->code) || compare->code == WF_OP_EQ || compare->code == WF_OP_NE)
    return false;
  const bool swapped = wf_is_invariant(compare->args[0], block->loop);
  *test =
      (loop_test){.counter = compare->args[swapped],
                  .bound = compare->args[!swapped],
                  .is_signed = compare->code == WF_OP_SLT || compare->code == WF_OP_SLE,
                  .falls = negated != swapped,
                  .includes_bound = negated != (compare->code == WF_OP_ULE || compare->code == WF_OP_SLE)};
  return wf_is_invariant(test->bound, block->loop);
}

// Finds what the first test compares, and by how much that moves.
static bool read_counter(wf_symbolic *s, const wf_loop *loop, const loop_test *test, wf_trips *trips) {
  const wf_op *tested = test->counter;
  const bool widened =
      (tested->code == WF_OP_ZEXT || tested->code == WF_OP_SEXT) && tested->bits > tested->args[0]->bits;
  const bool is_signed = widened ? tested->code == WF_OP_SEXT : test->is_signed;
  if (widened) tested = tested->args[0];
  WF_EACH (phi, loop->header->phis) {
    const wf_induction counter = wf_induction_of(*phi);
    const wf_formula *step = wf_step_of(s, *phi);
    if (!step || (tested != *phi && tested != counter.next)) continue;
    const wf_formula *start = wf_value_of(s, counter.initial, loop->header, is_signed);
    trips->start = tested == *phi ? start : wf_cut(s, wf_sum(&s->set, start, step), tested->bits, is_signed);
    trips->step = step;
    trips->bounded = tested == *phi && !widened ? tested : NULL;
    trips->is_signed = is_signed;
    return trips->start != NULL;
  }
  return false;
}

static bool goes_straight_back(const wf_block *test) {
  const wf_block *next = test->successors.at[wf_loop_contains(test->loop, test->successors.at[1])];
  if (next == test->loop->header) return true;
  WF_EACH (op, next->ops)
    if (wf_is_access((*op)->code)) return false;
  return next->successors.count == 1 && next->successors.at[0] == test->loop->header;
}

static void find_trips(wf_symbolic *s, const wf_loop *loop, wf_trips *trips) {
  wf_formulas *set = &s->set;
  const wf_block *block = sole_test_of(s, loop);
  loop_test test;
  if (!block || !read_test(block, &test) || !read_counter(s, loop, &test, trips)) return;
  const wf_formula *sign = wf_number(set, test.falls ? -1 : 1), *stride = wf_product(set, sign, trips->step);
  if (!stride || stride->high < 1) return;
  trips->bound = wf_plus(set, wf_value_of(s, test.bound, loop->header, test.is_signed),
                         test.includes_bound ? sign->low : 0);

  const wf_formula *distance =
      wf_plus(set, wf_product(set, sign, wf_difference(set, trips->bound, trips->start)), -1);
  const wf_formula *passes = wf_apply(set, WARPFENCE_NEED_DIVIDE, wf_sum(set, distance, stride), stride);
  // A test at the bottom lets the body run once more than it passes.
  const bool at_bottom = goes_straight_back(block);
  if (at_bottom) trips->bounded = NULL;
  const wf_formula *last = at_bottom ? passes : wf_apply(set, WARPFENCE_NEED_DIVIDE, distance, stride);
  trips->last = wf_apply(set, WARPFENCE_NEED_MAX, last, wf_number(set, 0));
  if (!trips->last || !passes) return;
  // The test also runs in the iteration that fails it. No launch lasts for 2^40 iterations.
  const int64_t most = WF_MIN(WF_MAX(passes->high, 1), (int64_t)1 << 40);
  trips->iteration =
      wf_new_symbol(s, (wf_symbol_meaning){.kind = WF_SYMBOL_ITERATION, .loop = loop}, 0, most);
}

const wf_trips *wf_trips_of(wf_symbolic *s, const wf_loop *loop) {
  wf_trips *trips = wf_map_find(&s->trips, loop);
  if (trips) return trips;
  trips = WF_NEW(s->set.arena, wf_trips);
  wf_map_link(s->set.arena, &s->trips, loop, trips);
  find_trips(s, loop, trips);
  return trips;
}
