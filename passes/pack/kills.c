#include "pack/kills.h"

#include "analysis/guards.h"

enum { MAX_PATTERNS = 256, MAX_NESTING = 8 };
enum { CHANGING = WF_SYMBOL_CARRIED | WF_SYMBOL_VARYING };

// The bytes that a write covers: those at `address`, for all threads and iterations that meet the conditions.
// Iterations are renamed after their loop's trips, so that two loops that are alike give the same formulas.
typedef struct pattern {
  const wf_use *use;
  const wf_formula *address, *bytes; // null if they change from one time to the next
  wf_conditions conditions;
  bool is_exact;            // every such byte is written
  bool is_whole;            // and they are all of the variable
  const wf_block *block;    // where the write counts as made
  const wf_loop *outermost; // of the loops that the pattern spans, or null
} pattern;

typedef struct finder {
  wf_usage *usage;
  wf_symbolic *s;
  const wf_variable *variable;
  WF_VEC(pattern) patterns;
  wf_map names; // trips and nesting -> symbol
  pattern *current;
  const pattern *whole; // the first that covers the variable, or null
} finder;

static const wf_formula *shared_name(wf_substitution *self, const wf_formula *symbol) {
  finder *f = self->context;
  const wf_symbol_meaning meaning = wf_meaning_of(f->s, symbol);
  if (meaning.kind != WF_SYMBOL_ITERATION) return meaning.kind & CHANGING ? NULL : symbol;
  pattern *p = f->current;
  const wf_formula *last = wf_substitute(self, wf_trips_of(f->s, meaning.loop)->last);
  if (!last || !wf_loop_contains(meaning.loop, p->block)) return NULL;
  if (!p->outermost || meaning.loop->depth < p->outermost->depth) p->outermost = meaning.loop;
  // Counting from the inside keeps nested loops apart, and lets a loop match one in a deeper nest.
  const uint32_t nesting = p->block->loop->depth - meaning.loop->depth;
  if (nesting >= MAX_NESTING) return NULL;
  const char *key = (const char *)last + nesting;
  const wf_formula *name = wf_map_find(&f->names, key);
  if (!name) name = wf_new_symbol(f->s, meaning, symbol->low, symbol->high);
  wf_map_link(f->s->set.arena, &f->names, key, name);
  return name;
}

static const wf_formula *address_of(const finder *f, const wf_use *use) {
  return wf_value_of(f->s, use->op->args[use->role], use->op->block, true);
}

// Where the paths from `fork` meet, if no other path leads there.
static const wf_block *own_join(const finder *f, const wf_block *fork) {
  const wf_block *join = f->s->joins.of[fork->index];
  return join && join->loop == fork->loop && wf_dominates(&f->s->facts->flow, fork, join) ? join : NULL;
}

// In `if (inside) tile[t] = x; else tile[t] = 0;` the condition does not matter.
static const wf_block *block_above_twin(const finder *f, const wf_use *use) {
  const wf_block *block = use->op->block, *fork = wf_dominator_of(f->s, block);
  if (fork->successors.count != 2 || block->predecessors.count != 1 || !own_join(f, fork)) return NULL;
  const wf_block *other = fork->successors.at[fork->successors.at[0] == block];
  if (other->loop != fork->loop || block->loop != fork->loop || other == own_join(f, fork)) return NULL;
  WF_EACH (twin, f->variable->uses)
    if (twin->writes && twin->op->block == other && !twin->op->guard &&
        address_of(f, twin) == address_of(f, use) &&
        wf_contiguous_bytes(f->s, twin->op) == wf_contiguous_bytes(f->s, use->op))
      return fork;
  return NULL;
}

static bool can_split_between(const finder *f, const wf_block *from, const wf_block *to) {
  for (uint32_t i = from->index; i < to->index; ++i)
    if (wf_branch_splits(f->usage, f->s->program->blocks.at[i], WF_WITHIN_BLOCK)) return true;
  return false;
}

// A condition that all threads share just decides whether the write happens this time, which the flow graph
// shows. It joins the pattern only if it is steady, or if it lies in a loop that the pattern spans.
static void add_guards(finder *f, pattern *p, wf_substitution *renaming) {
  for (const wf_block *block = p->block; block;) {
    const wf_guard guard = wf_guard_of(f->s, block);
    const bool is_spanned = p->outermost && wf_loop_contains(p->outermost, block);
    if (is_spanned || wf_is_steady(guard.condition) || can_split_between(f, guard.from, block)) {
      const wf_loop *before = p->outermost;
      const wf_formula *condition = wf_substitute(renaming, guard.condition);
      if (condition) wf_add_conditions(f->s, &p->conditions, condition);
      p->is_exact &= condition != NULL;
      if (p->outermost != before) {
        block = p->block;
        continue;
      }
    }
    block = guard.from;
  }
}

// Threads must not leave a loop around the write at different times, unless the pattern says when.
static bool loops_are_understood(const finder *f, const pattern *p) {
  for (const wf_loop *loop = p->block->loop; loop; loop = loop->parent) {
    if (p->outermost && loop->depth >= p->outermost->depth) {
      if (!wf_trips_of(f->s, loop)->iteration) return false;
      continue;
    }
    WF_EACH (exit, f->s->joins.exits[loop->id])
      WF_EACH (test, (*exit)->predecessors)
        if (wf_branch_splits(f->usage, *test, WF_WITHIN_BLOCK)) return false;
  }
  return true;
}

// How far `index` counts from zero without a gap.
static int64_t reach_of_index(const finder *f, const pattern *p, const wf_formula *index,
                              const wf_formula *iteration) {
  wf_formulas *set = &f->s->set;
  for (unsigned axes = 0; axes <= 3; ++axes) {
    const wf_formula *rank = wf_thread_rank(f->s, axes), *threads = wf_thread_count(f->s, axes);
    if (!iteration && !p->conditions.count && index == rank && wf_is_number(threads)) return threads->low;
    if (!iteration || p->conditions.count != 1) continue;
    const wf_formula *test = p->conditions.at[0];
    if (test->step.operation != WARPFENCE_NEED_LESS || !wf_is_number(test->b) || test->b->low < 1 ||
        test->b->low > WF_MAX_SHARED_BYTES)
      continue;
    if (index != wf_sum(set, rank, wf_product(set, threads, iteration))) continue;
    if (test->a == index) return test->b->low;
    if (test->a == iteration && wf_is_number(threads)) return test->b->low * threads->low;
  }
  return 0;
}

static bool covers_variable(const finder *f, const pattern *p, wf_substitution *renaming) {
  wf_formulas *set = &f->s->set;
  const wf_formula *offset = wf_difference(set, p->address, wf_base_of(f->s, f->variable->object));
  if (!wf_is_number(p->bytes) || p->bytes->low < 1 || p->bytes->low > WF_MAX_SHARED_BYTES) return false;
  // The one condition must be the test of the one loop.
  if (p->outermost && (p->outermost != p->block->loop || p->block == p->outermost->header ||
                       !wf_trips_of(f->s, p->outermost)->bounded))
    return false;
  const wf_formula *iteration =
      p->outermost ? wf_substitute(renaming, wf_trips_of(f->s, p->outermost)->iteration) : NULL;
  const wf_formula *index = wf_exact_quotient(set, offset, p->bytes->low);
  return index &&
         (uint64_t)(reach_of_index(f, p, index, iteration) * p->bytes->low) >= f->variable->object->size;
}

static pattern pattern_of(finder *f, const wf_use *use) {
  const wf_block *fork = use->op->guard ? NULL : block_above_twin(f, use);
  pattern p = {.use = use, .block = fork ? fork : use->op->block};
  wf_substitution renaming = {&f->s->set, shared_name, f, {0}};
  f->current = &p;
  p.bytes = wf_substitute(&renaming, wf_contiguous_bytes(f->s, use->op));
  p.address = p.bytes ? wf_substitute(&renaming, address_of(f, use)) : NULL;
  if (p.address) {
    const wf_formula *predicate = wf_substitute(&renaming, wf_predicate_of(f->s, use->op));
    if (predicate) wf_add_conditions(f->s, &p.conditions, predicate);
    p.is_exact = predicate && !use->reads;
    add_guards(f, &p, &renaming);
    p.is_exact &= loops_are_understood(f, &p);
    p.is_whole = p.is_exact && covers_variable(f, &p, &renaming);
  }
  f->current = NULL;
  return p;
}

static bool covers(const pattern *big, const pattern *small) {
  if (big->is_whole) return true;
  if (!big->is_exact || big->address != small->address) return false;
  if (big->bytes != small->bytes && big->bytes->low < small->bytes->high) return false;
  WF_EACH (needed, big->conditions) {
    bool holds = false;
    WF_EACH (known, small->conditions) holds |= *known == *needed;
    if (!holds) return false;
  }
  return true;
}

// The write is complete where it is made, or where its loops end, and at the end of each steady branch
// around.
static void add_rewrites(const finder *f, const pattern *p, wf_portion *portion) {
  const wf_timeline *timeline = &f->usage->timeline;
  const wf_block *block = p->outermost ? p->outermost->header : p->block;
  const bool is_in_place = !p->outermost && block == p->use->op->block;
  const uint32_t begin =
      is_in_place ? timeline->step_of[p->use->op->id] : timeline->block_start[block->index + !p->outermost];
  const wf_block *after =
      p->outermost ? f->s->joins.exits[p->outermost->id].at[0] : f->s->joins.of[block->index];
  WF_PUSH(timeline->arena, portion->rewrites,
          (wf_rewrite){begin, is_in_place ? begin : timeline->block_start[after->index]});

  if (p->outermost) block = wf_dominator_of(f->s, block);
  for (wf_guard guard = wf_guard_of(f->s, block);
       guard.from && guard.from->loop == block->loop && wf_is_steady(guard.condition);
       guard = wf_guard_of(f->s, guard.from)) {
    after = own_join(f, guard.from);
    if (after && timeline->block_start[after->index] > begin)
      WF_PUSH(timeline->arena, portion->rewrites, (wf_rewrite){begin, timeline->block_start[after->index]});
  }
}

// Adding to a byte that was never written gives it no meaning either.
static bool only_accumulates(const finder *f, const wf_use *use) {
  const wf_op *op = use->op;
  if (op->code == WF_OP_ATOMIC)
    return op->variant == WF_OP_ADD || op->variant == WF_OP_SUB || op->variant == WF_OP_FADD;
  const wf_op *value = op->code == WF_OP_STORE ? op->args[WF_VALUE] : NULL;
  if (!value || (value->code != WF_OP_ADD && value->code != WF_OP_FADD)) return false;
  for (unsigned i = 0; i < 2; ++i) {
    const wf_op *load = value->args[i];
    if (load->code == WF_OP_LOAD && load->block == op->block && load->number == op->number &&
        wf_value_of(f->s, load->args[WF_ADDRESS], op->block, true) == address_of(f, use))
      return true;
  }
  return false;
}

// The first of the largest patterns that cover `p`, or null.
static const pattern *leader_of(const finder *f, const pattern *p) {
  const pattern *leader = NULL;
  WF_EACH (other, f->patterns)
    if (covers(other, p) && (!leader || (covers(other, leader) && !covers(leader, other)))) leader = other;
  return leader;
}

static void find_patterns(finder *f) {
  const bool can_tell = !f->variable->is_remote && !f->s->joins.has_hidden_exit;
  for (int accumulations = 0; accumulations < 2 && !f->patterns.count; ++accumulations)
    WF_EACH (use, f->variable->uses)
      if (use->writes && (accumulations || !only_accumulates(f, use)))
        WF_PUSH(f->s->set.arena, f->patterns,
                can_tell && !accumulations && f->patterns.count < MAX_PATTERNS ? pattern_of(f, use)
                                                                               : (pattern){.use = use});
}

static wf_portion *add_portion(const finder *f, const pattern *leader, wf_portions *portions) {
  wf_timeline *timeline = &f->usage->timeline;
  wf_portion *portion = WF_NEW(timeline->arena, wf_portion);
  portion->writes = wf_no_steps(timeline);
  WF_EACH (other, f->patterns)
    if (leader && covers(other, leader)) add_rewrites(f, other, portion);
  WF_PUSH(timeline->arena, *portions, portion);
  return portion;
}

wf_portions wf_portions_of(wf_usage *usage, const wf_variable *variable) {
  finder f = {.usage = usage, .s = usage->symbolic, .variable = variable};
  find_patterns(&f);
  WF_EACH (p, f.patterns)
    if (p->is_whole && !f.whole) f.whole = p;
  wf_portions portions = {0};
  wf_map by_leader = {0};
  WF_EACH (p, f.patterns) {
    const pattern *leader = p->address ? leader_of(&f, p) : f.whole;
    wf_portion *portion = wf_map_find(&by_leader, leader);
    if (!portion) portion = add_portion(&f, leader, &portions);
    wf_map_link(usage->timeline.arena, &by_leader, leader, portion);
    portion->writes[usage->timeline.step_of[p->use->op->id]] = true;
  }
  return portions;
}
