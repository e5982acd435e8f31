// Each claim comes from a witness: one thread of block 0, in one iteration of each loop. Putting it into an
// access's guards and address is just running the kernel's own arithmetic, so the claim is a fact whichever
// witness is chosen. The choice only decides how close the claim comes to the true need.
#include "dynamic/need.h"

#include "analysis/guards.h"
#include "dynamic/lower_bounds.h"

enum { MAX_SITES = 128, MAX_CLAIMS = 1024, MAX_CHOICES = 6, EARLY_ITERATIONS = 4 };
enum { MAX_STATIC_BYTES = 1 << 18 };
enum { UNKNOWABLE = WF_SYMBOL_SETTLED | WF_SYMBOL_VARYING | WF_SYMBOL_OBJECT };

// Accesses that differ only in a constant are one site.
typedef struct site {
  const wf_block *block;
  const wf_formula *guard, *end;
} site;

typedef struct witness {
  const wf_formula *thread[3];
  int64_t iteration;                // of every loop, or its last if that is sooner
  const wf_loop *loop;              // except of this one,
  const wf_formula *loop_iteration; // where it is this
  const wf_formula *exists;         // whether the launch has such a thread and iteration
} witness;

typedef struct deriver {
  wf_symbolic *s;
  wf_formulas *set;
  const wf_formula *base; // of dynamic memory
  WF_VEC(site) sites;
  wf_conditions claims;
  wf_map claimed;
  const witness *current;
} deriver;

static const wf_formula *iteration_of(wf_substitution *self, const wf_loop *loop) {
  const deriver *d = self->context;
  const wf_trips *trips = wf_trips_of(d->s, loop);
  if (loop == d->current->loop) return d->current->loop_iteration;
  const wf_formula *last = trips->iteration ? wf_substitute(self, trips->last) : NULL;
  if (!last) return wf_number(d->set, 0);
  return d->current->iteration == INT64_MAX
             ? last
             : wf_apply(d->set, WARPFENCE_NEED_MIN, last, wf_number(d->set, d->current->iteration));
}

static const wf_formula *witness_symbol(wf_substitution *self, const wf_formula *symbol) {
  const deriver *d = self->context;
  const wf_symbol_meaning meaning = wf_meaning_of(d->s, symbol);
  switch (meaning.kind) {
  case WF_SYMBOL_THREAD: return d->current->thread[meaning.dimension];
  case WF_SYMBOL_BLOCK: return wf_number(d->set, 0);
  case WF_SYMBOL_ITERATION: return iteration_of(self, meaning.loop);
  case WF_SYMBOL_CARRIED:
    return wf_equals(iteration_of(self, meaning.loop), 0) ? wf_substitute(self, meaning.initial) : NULL;
  case WF_SYMBOL_DYNAMIC: return d->base;
  default: return NULL;
  }
}

static wf_substitution by_witness(deriver *d, const witness *w) {
  d->current = w;
  return (wf_substitution){d->set, witness_symbol, d, {0}};
}

static witness first_thread(deriver *d) {
  const wf_formula *zero = wf_number(d->set, 0);
  return (witness){.thread = {zero, zero, zero}, .exists = wf_number(d->set, 1)};
}

static const wf_formula *at_origin(deriver *d, const wf_formula *formula) {
  const witness origin = first_thread(d);
  wf_substitution substitution = by_witness(d, &origin);
  return wf_substitute(&substitution, formula);
}

static void claim(deriver *d, const site *at, const witness *w) {
  if (d->claims.count >= MAX_CLAIMS) return;
  wf_substitution substitution = by_witness(d, w);
  const wf_formula *happens =
      wf_apply(d->set, WARPFENCE_NEED_AND, w->exists, wf_substitute(&substitution, at->guard));
  const wf_formula *bytes = wf_product(d->set, happens,
                                       wf_difference(d->set, wf_substitute(&substitution, at->end),
                                                     wf_plus(d->set, d->base, WF_SHARED_WINDOW)));
  if (!bytes || bytes->high <= 0 || wf_map_find(&d->claimed, bytes)) return;
  wf_map_link(d->set->arena, &d->claimed, bytes, bytes);
  WF_PUSH(d->set->arena, d->claims, bytes);
}

// The early iterations visit each stage of a ring buffer.
static void claim_in_iterations(deriver *d, const site *at, witness w) {
  const uint32_t marks = at->end->marks | at->guard->marks;
  w.iteration = INT64_MAX;
  claim(d, at, &w);
  if (!(marks & (WF_SYMBOL_ITERATION | WF_SYMBOL_CARRIED))) return;
  for (w.iteration = 0; w.iteration < EARLY_ITERATIONS; ++w.iteration) claim(d, at, &w);
}

static void add_choice(deriver *d, wf_conditions *choices, const wf_formula *thread) {
  WF_EACH (known, *choices)
    if (*known == thread) return;
  if (thread && choices->count < MAX_CHOICES) WF_PUSH(d->set->arena, *choices, thread);
}

static const wf_formula *without_cut(const wf_formula *formula) {
  const uint32_t operation = formula->step.operation;
  return operation == WARPFENCE_NEED_SIGNED || operation == WARPFENCE_NEED_UNSIGNED ? formula->a : formula;
}

// The highest thread index along `axis` for which a comparison is likely to hold, or null.
static const wf_formula *last_passing(deriver *d, const wf_formula *condition, unsigned axis) {
  const wf_formula *negation = wf_negation(d->set, condition);
  const bool negated = negation && negation->step.operation == WARPFENCE_NEED_LESS;
  const wf_formula *compare = negated ? negation : condition;
  const bool is_less = compare->step.operation == WARPFENCE_NEED_LESS;
  if (!is_less && compare->step.operation != WARPFENCE_NEED_EQUAL) return NULL;
  const wf_formula *room = wf_difference(d->set, without_cut(compare->b), without_cut(compare->a));
  const int64_t slope = wf_coefficient(room, d->s->thread[axis]);
  if (!slope || slope == INT64_MIN || (is_less && negated != (slope > 0))) return NULL;
  room = wf_plus(d->set, at_origin(d, room), is_less && !negated ? -1 : 0);
  if (slope > 0) room = wf_product(d->set, wf_number(d->set, -1), room);
  const wf_formula *thread =
      wf_apply(d->set, WARPFENCE_NEED_DIVIDE, room, wf_number(d->set, slope > 0 ? slope : -slope));
  thread = wf_apply(d->set, WARPFENCE_NEED_MAX, thread, wf_number(d->set, 0));
  return wf_apply(d->set, WARPFENCE_NEED_MIN, thread, wf_plus(d->set, d->s->extent[axis], -1));
}

static bool mentions(const wf_formula *formula, const wf_formula *symbol, unsigned *budget) {
  if (formula == symbol || !(formula->marks & symbol->marks) || !formula->a) return formula == symbol;
  if (!*budget) return true;
  --*budget;
  return mentions(formula->a, symbol, budget) || mentions(formula->b, symbol, budget);
}

static wf_conditions thread_choices(deriver *d, const site *at, unsigned axis) {
  wf_conditions choices = {0}, conditions = {0};
  const wf_formula *last = wf_plus(d->set, d->s->extent[axis], -1), *thread = d->s->thread[axis];
  unsigned budget = 1000;
  if (mentions(at->end, thread, &budget) || mentions(at->guard, thread, &budget))
    add_choice(d, &choices, last);
  add_choice(d, &choices, wf_number(d->set, 0));
  wf_add_conditions(d->s, &conditions, at->guard);
  WF_EACH (condition, conditions) add_choice(d, &choices, last_passing(d, *condition, axis));
  if (axis == 0 && (at->guard->marks & WF_SYMBOL_THREAD))
    add_choice(d, &choices, wf_apply(d->set, WARPFENCE_NEED_AND, last, wf_number(d->set, -WF_WARP_SIZE)));
  return choices;
}

// In `for (i = t; i < n; i += step)`, where t counts through the first `axes` axes, some thread has i == n
// - 1.
static void claim_end_of_stride(deriver *d, const site *at, const wf_loop *loop, unsigned axes) {
  wf_formulas *set = d->set;
  const wf_trips *trips = wf_trips_of(d->s, loop);
  const wf_formula *rank = wf_thread_rank(d->s, axes), *threads = wf_thread_count(d->s, axes);
  // The counter may be a pointer, which moves by `scale` for each index.
  const int64_t scale = trips->iteration ? wf_coefficient(without_cut(trips->start), d->s->thread[0]) : 0;
  if (scale < 1) return;
  const wf_formula *first =
      wf_difference(set, without_cut(trips->start), wf_product(set, wf_number(set, scale), rank));
  const wf_formula *span = wf_difference(set, trips->bound, first),
                   *count = wf_exact_quotient(set, span, scale);
  if (!count)
    count = wf_apply(set, WARPFENCE_NEED_DIVIDE, wf_plus(set, span, scale - 1), wf_number(set, scale));
  const wf_formula *index = wf_plus(set, count, -1), *step = wf_exact_quotient(set, trips->step, scale);
  if (!index || !step || index->marks || step->marks || step->low < 1) return;

  witness w = first_thread(d);
  w.iteration = INT64_MAX;
  w.loop = loop;
  w.loop_iteration = wf_apply(set, WARPFENCE_NEED_DIVIDE, index, step);
  // Remainders are written as differences, so that they cancel in the address.
  rank = wf_difference(set, index, wf_product(set, step, w.loop_iteration));
  w.exists = wf_apply(set, WARPFENCE_NEED_LESS, wf_number(set, 0), count);
  if (step != threads)
    w.exists = wf_apply(set, WARPFENCE_NEED_AND, w.exists, wf_apply(set, WARPFENCE_NEED_LESS, rank, threads));
  for (unsigned axis = axes; axis-- > 0;) {
    threads = wf_thread_count(d->s, axis);
    w.thread[axis] = wf_apply(set, WARPFENCE_NEED_DIVIDE, rank, threads);
    rank = wf_difference(set, rank, wf_product(set, threads, w.thread[axis]));
  }
  claim(d, at, &w);
}

static void claim_site(deriver *d, const site *at) {
  for (const wf_loop *loop = at->block->loop; loop; loop = loop->parent)
    for (unsigned axes = 1; axes <= 3; ++axes) claim_end_of_stride(d, at, loop, axes);
  const wf_conditions xs = thread_choices(d, at, 0), ys = thread_choices(d, at, 1),
                      zs = thread_choices(d, at, 2);
  WF_EACH (x, xs)
    WF_EACH (y, ys)
      WF_EACH (z, zs) claim_in_iterations(d, at, (witness){{*x, *y, *z}, .exists = wf_number(d->set, 1)});
}

static void add_site(deriver *d, const wf_op *access, wf_role role, const wf_formula *bytes) {
  const wf_formula *end = wf_sum(d->set, wf_value_of(d->s, access->args[role], access->block, true), bytes);
  if (!end || (end->marks & UNKNOWABLE) || !(end->marks & (WF_SYMBOL_DYNAMIC | WF_SYMBOL_CARRIED))) return;
  const wf_formula *guard = wf_apply(d->set, WARPFENCE_NEED_AND, wf_predicate_of(d->s, access),
                                     wf_apply(d->set, WARPFENCE_NEED_LESS, wf_number(d->set, 0), bytes));
  for (const wf_block *block = access->block; block && guard;) {
    const wf_guard next = wf_guard_of(d->s, block);
    guard = next.condition->marks & UNKNOWABLE ? NULL
                                               : wf_apply(d->set, WARPFENCE_NEED_AND, guard, next.condition);
    block = next.from;
  }
  if (!guard || (guard->marks & UNKNOWABLE)) return;
  WF_EACH (known, d->sites) {
    const wf_formula *beyond = known->guard == guard ? wf_difference(d->set, end, known->end) : NULL;
    if (!wf_is_number(beyond)) continue;
    if (beyond->low > 0) known->end = end;
    return;
  }
  if (d->sites.count < MAX_SITES) WF_PUSH(d->set->arena, d->sites, (site){access->block, guard, end});
}

// The bytes that an operation is sure to touch at each of its addresses, or null.
static const wf_formula *extent_of(deriver *d, const wf_op *op) {
  if (op->code == WF_OP_MBARRIER_INIT) return wf_number(d->set, WF_MBARRIER_BYTES);
  return wf_contiguous_bytes(d->s, op);
}

static void add_sites(deriver *d, const wf_op *op) {
  static const wf_role ROLES[] = {WF_ADDRESS, WF_SOURCE, WF_MBARRIER};
  const wf_formula *bytes = extent_of(d, op);
  for (const wf_role *role = ROLES; bytes && role < ROLES + WF_COUNT_OF(ROLES); ++role)
    if (op->args[*role] && (*role == WF_MBARRIER) == (op->code == WF_OP_MBARRIER_INIT))
      add_site(d, op, *role, bytes);
}

const wf_formula *wf_derive_need(wf_symbolic *s) {
  if (s->joins.has_hidden_exit) return NULL;
  const wf_formula *static_bytes =
      wf_leaf(&s->set, (warpfence_need_step){.operation = WARPFENCE_NEED_STATIC}, 0, MAX_STATIC_BYTES);
  deriver d = {.s = s, .set = &s->set, .base = wf_plus(&s->set, static_bytes, WF_ADDRESS_PERIOD)};
  WF_EACH (block, s->program->blocks)
    WF_EACH (op, (*block)->ops) add_sites(&d, *op);
  WF_EACH (at, d.sites) claim_site(&d, at);
  return wf_strongest_claims(&s->set, d.claims.at, d.claims.count);
}
