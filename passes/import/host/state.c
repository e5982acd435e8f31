#include "import/host/state.h"

#include "support/math.h"

// No load reaches the end of a variable's first contents, whatever its size.
static const uint64_t ANY_SIZE = UINT64_MAX;
// An address beyond this came from a negative index.
static const uint64_t MAX_OFFSET = UINT32_MAX;

wf_term *wf_unknown_contents(wf_terms *terms) { return wf_unknown_term(terms, ANY_SIZE); }

// Null for a variable that is not followed.
static wf_term **contents_at(const wf_host_memory *memory, const wf_term *address) {
  if (address->kind != WF_TERM_ADDRESS || address->number > MAX_OFFSET) return NULL;
  const wf_host_variable *variable = address->target;
  if (variable->has_escaped || variable->slot >= memory->state.contents.count) return NULL;
  return &memory->state.contents.at[variable->slot];
}

wf_term *wf_host_load(wf_host_memory *memory, wf_term *address, uint64_t bytes) {
  wf_terms *terms = &memory->terms;
  if (address->kind == WF_TERM_CHOICE && !wf_is_out_of_steps(terms)) {
    wf_term *yes = wf_host_load(memory, address->args[1], bytes);
    return wf_choice_term(terms, address->args[0], yes, wf_host_load(memory, address->args[2], bytes));
  }
  wf_term **contents = contents_at(memory, address);
  if (contents && *contents) return wf_part_term(terms, *contents, address->number, bytes);
  if (!contents) wf_lose_term(terms, address);
  return wf_unknown_term(terms, bytes);
}

void wf_host_store(wf_host_memory *memory, wf_term *address, wf_term *value, uint64_t bytes) {
  wf_terms *terms = &memory->terms;
  wf_term **contents = contents_at(memory, address);
  if (!contents || value->bytes != bytes) {
    wf_lose_term(terms, value);
    value = wf_unknown_term(terms, bytes);
  }
  if (!contents)
    wf_lose_term(terms, address);
  else if (bytes)
    *contents =
        wf_patch_term(terms, *contents ? *contents : wf_unknown_contents(terms), address->number, value);
}

void wf_settle_escapes(wf_host_memory *memory) {
  wf_terms *terms = &memory->terms;
  ++terms->visit_stamp;
  while (terms->lost.count) {
    wf_term *term = terms->lost.at[--terms->lost.count];
    if (term->visit_stamp == terms->visit_stamp) continue;
    term->visit_stamp = terms->visit_stamp;
    ++terms->steps;
    for (unsigned i = 0; i < WF_COUNT_OF(term->args); ++i) wf_lose_term(terms, term->args[i]);
    if (term->kind == WF_TERM_FUNCTION) WF_PUSH(terms->arena, memory->escaped, term->target);
    if (term->kind != WF_TERM_ADDRESS) continue;
    wf_host_variable *variable = (wf_host_variable *)term->target;
    variable->has_escaped = true;
    if (variable->slot < memory->state.contents.count)
      wf_lose_term(terms, memory->state.contents.at[variable->slot]);
  }
}

wf_host_state wf_copy_state(wf_terms *terms, const wf_host_state *state) {
  enum { SLOTS_PER_STEP = 16 };
  wf_host_state copy = *state;
  terms->steps += state->contents.count / SLOTS_PER_STEP;
  copy.contents.capacity = state->contents.count;
  if (state->contents.count)
    copy.contents.at = (wf_term **)wf_copy(terms->arena, (const void *)state->contents.at,
                                           state->contents.count * sizeof(wf_term *));
  return copy;
}

static unsigned depth_of(const wf_condition *path) { return path ? path->depth : 0; }

void wf_restrict_state(wf_terms *terms, wf_host_state *state, wf_term *condition, bool truth) {
  if (wf_is_literal(condition)) {
    state->is_reached &= (condition->number != 0) == truth;
    return;
  }
  wf_condition step = {state->path, depth_of(state->path) + 1, condition, truth};
  state->path = wf_copy(terms->arena, &step, sizeof step);
}

static const wf_condition *common_path(const wf_condition *a, const wf_condition *b) {
  while (a && b && a != b) {
    if (a->depth > b->depth)
      a = a->earlier;
    else
      b = b->earlier;
  }
  return a == b ? a : NULL;
}

// That all the conditions of `path` after `start` hold.
static wf_term *conjunction(wf_terms *terms, const wf_condition *path, const wf_condition *start) {
  if (path == start) return wf_unknown_term(terms, 1);
  wf_term *no = wf_constant_term(terms, 0, 1), *all = wf_constant_term(terms, 1, 1);
  for (; path && path != start; path = path->earlier)
    all = wf_choice_term(terms, path->term, path->truth ? all : no, path->truth ? no : all);
  return all;
}

static bool are_two_arms(const wf_condition *a, const wf_condition *b) {
  return a && b && a->earlier == b->earlier && a->term == b->term && a->truth != b->truth;
}

wf_term *wf_join_states(wf_terms *terms, wf_host_state *state, wf_host_state *other) {
  wf_host_state added = *other;
  *other = (wf_host_state){0};
  if (!added.is_reached) return wf_constant_term(terms, 1, 1);
  if (!state->is_reached) {
    *state = added;
    return wf_constant_term(terms, 0, 1);
  }
  const wf_condition *start = common_path(state->path, added.path);
  wf_term *was_here = conjunction(terms, state->path, start);
  for (uint32_t i = 0; i < WF_MIN(state->contents.count, added.contents.count); ++i) {
    wf_term **mine = &state->contents.at[i], *theirs = added.contents.at[i];
    if (theirs) *mine = *mine ? wf_choice_term(terms, was_here, *mine, theirs) : theirs;
  }
  bool covers_all = are_two_arms(state->path, added.path);
  state->path = start;
  if (!covers_all)
    wf_restrict_state(
        terms, state,
        wf_choice_term(terms, was_here, wf_constant_term(terms, 1, 1), conjunction(terms, added.path, start)),
        true);
  return was_here;
}
