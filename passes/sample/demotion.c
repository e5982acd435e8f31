// One table of named rules. A hazard that none of them demotes is a finding.
#include "sample/demotion.h"

#include "analysis/address.h"
#include "support/math.h"

#include <stdlib.h>

enum { MAX_VECTOR_BYTES = 16 };

typedef struct evidence {
  const wf_survey *survey;
  const wf_facts *facts;
  wf_purpose purpose;
  wf_object_set discredited, outrun;
  wf_map collisions; // by store
} evidence;

static bool is_global(const wf_hazard *hazard) { return hazard->first.object->space == WF_SPACE_GLOBAL; }
static bool is_plain_global(const wf_hazard *hazard) {
  return is_global(hazard) && !hazard->first.object->scratch;
}
static bool is_collision(const wf_hazard *hazard) { return hazard->traits & WF_TRAIT_SELF; }
static bool both_write(const wf_hazard *hazard) {
  return hazard->first.writes && hazard->second.writes && hazard->lack == WF_LACK_EDGE;
}
static unsigned addresses_depend(const wf_facts *facts, const wf_hazard *hazard) {
  return wf_depends(facts, hazard->first.address) | wf_depends(facts, hazard->second.address);
}

// A loaded index is already taken to be anything, so then only the arguments were sampled.
bool wf_moves_with_inputs(const wf_facts *facts, const wf_hazard *hazard) {
  bool is_any_data = hazard->traits & WF_TRAIT_POSSIBLE || !is_global(hazard);
  return addresses_depend(facts, hazard) & (WF_ON_ARGUMENT | (is_any_data ? 0 : WF_ON_DATA));
}

// With a single size there are no relations between arguments that the sample could have broken.
static bool has_one_input(const wf_facts *facts, const wf_hazard *hazard) {
  wf_arena arena = {0};
  const wf_op *only = NULL, *addresses[] = {hazard->first.address, hazard->second.address};
  bool one = !(addresses_depend(facts, hazard) & WF_ON_KNOWN);
  for (unsigned i = 0; i < 2; ++i) {
    wf_ops inputs = addresses[i] ? wf_inputs_of(&arena, facts, addresses[i]) : (wf_ops){0};
    WF_EACH (input, inputs) {
      if ((*input)->code == WF_OP_SPECIAL) continue;
      one &= (*input)->code == WF_OP_ARGUMENT && (!only || only == *input);
      only = *input;
    }
  }
  wf_arena_free(&arena);
  return one && only;
}

// One store that meets itself in a later iteration has run past its pitch, which the real count never lets
// it.
static bool outruns_pitch(const evidence *self, const wf_hazard *hazard) {
  const wf_op *op = hazard->first.op;
  if (!op || op != hazard->second.op || !both_write(hazard)) return false;
  const wf_loop *loop = hazard->scope == WF_SCOPE_GRID ? op->block->loop : hazard->carrier;
  return loop && self->facts->exits[loop->id] & WF_ON_INPUT && wf_is_linear_in(hazard->first.address, loop);
}

static bool is_misaligned(const wf_side *side) {
  if (!side->op || side->op->code > WF_OP_COPY) return false;
  const wf_op *size = side->op->args[WF_COUNT];
  uint64_t bytes = wf_is_constant(size) ? size->number : side->op->number;
  return bytes && bytes <= MAX_VECTOR_BYTES && !(bytes & (bytes - 1)) && (uint64_t)side->offset % bytes;
}

// Whether two stores fill rows in one loop, whose length and whose pitch are both inputs.
static bool fill_one_row(const evidence *self, const wf_hazard *hazard) {
  const wf_loop *loop = hazard->first.op->block->loop;
  if (!loop || loop != hazard->second.op->block->loop) return false;
  if (!(self->facts->exits[loop->id] & WF_ON_INPUT) || self->survey->slice->loops[loop->id].synchronises)
    return false;
  return wf_is_linear_in(hazard->first.address, loop) && wf_is_linear_in(hazard->second.address, loop);
}

// Whether the hazard shows that nobody would launch the kernel with these inputs, or in this grid.
static bool discredits_launch(const evidence *self, const wf_hazard *hazard) {
  bool moves = wf_moves_with_inputs(self->facts, hazard), is_exact = !wf_has_loaded_index(hazard);
  if (self->purpose == WF_PURPOSE_PATHS && moves) {
    // Vectors overlap when a sampled size is no multiple of their width.
    if (is_misaligned(&hazard->first) || is_misaligned(&hazard->second)) return true;
    bool is_aimed = hazard->launch->least_trips != NULL;
    bool is_skewed = hazard->first.offset != hazard->second.offset;
    if (both_write(hazard) && is_exact && (is_aimed || is_skewed || fill_one_row(self, hazard))) return true;
  }
  if (!is_collision(hazard) || !is_exact) return false;
  if (hazard->scope != WF_SCOPE_GRID) return moves;
  return !wf_has_known_shape(hazard->launch) &&
         wf_local_thread(hazard, &hazard->first) != wf_local_thread(hazard, &hazard->second);
}

// The rules.

static bool is_in_wrong_launch(const evidence *self, const wf_hazard *hazard) {
  if (!wf_set_has(&self->discredited, hazard->first.object)) return false;
  return self->purpose == WF_PURPOSE_GRID ||
         (!is_collision(hazard) && wf_moves_with_inputs(self->facts, hazard));
}

static bool is_past_the_pitch(const evidence *self, const wf_hazard *hazard) {
  return wf_set_has(&self->outrun, hazard->first.object) &&
         addresses_depend(self->facts, hazard) & WF_ON_ITERATION;
}

// `b = a + n` is another array, whatever the sampled n.
static bool is_between_arrays(const evidence *self, const wf_hazard *hazard) {
  (void)self;
  return hazard->traits & WF_TRAIT_BETWEEN_ARRAYS;
}

// Data may never send two threads into these arms together.
static bool is_forced_together(const evidence *self, const wf_hazard *hazard) {
  (void)self;
  return hazard->traits & WF_TRAIT_FORCED;
}

// What was not understood may order the two, and is reported by itself.
static bool is_unchecked(const evidence *self, const wf_hazard *hazard) {
  return wf_set_has(&self->survey->unchecked, hazard->first.object);
}

// `sorted[rank[t]] = a; sorted[rank[t + 8]] = b;` meet only if two ranks are equal.
static bool is_scatter(const evidence *self, const wf_hazard *hazard) {
  unsigned in_both =
      wf_depends(self->facts, hazard->first.address) & wf_depends(self->facts, hazard->second.address);
  if (!both_write(hazard) || !(in_both & WF_ON_DATA)) return false;
  if (is_plain_global(hazard)) return true;
  if (is_collision(hazard) || hazard->first.op->code != hazard->second.op->code) return false;
  if (hazard->traits & WF_TRAIT_TWO_LOADED) return true;
  // Unusual inputs can spoil the prefix sums that keep a computed scatter apart, and a collision is said
  // once.
  return hazard->first.op == hazard->second.op &&
         (self->purpose == WF_PURPOSE_PATHS || wf_map_find(&self->collisions, hazard->first.op));
}

// In `if (key == wanted) { found = t; use(found); }`, the load races only if the store does with itself.
static bool follows_from_collision(const evidence *self, const wf_hazard *hazard) {
  const wf_op *first = hazard->first.op, *second = hazard->second.op;
  if (is_collision(hazard) || !first || !second || hazard->carrier || !wf_map_find(&self->collisions, first))
    return false;
  bool is_one_word = hazard->first.address == hazard->second.address &&
                     !(wf_depends(self->facts, hazard->first.address) & WF_ON_THREAD);
  return is_one_word && first->block == second->block && wf_control_of(self->facts, first) & WF_ON_DATA;
}

// The caller keeps global accesses apart by the data that it passes.
static bool takes_global_data(const evidence *self, const wf_hazard *hazard) {
  if (!is_plain_global(hazard) || !(is_collision(hazard) || hazard->scope == WF_SCOPE_GRID)) return false;
  unsigned control = hazard->first.op ? wf_control_of(self->facts, hazard->first.op) : 0;
  return (wf_depends(self->facts, hazard->first.address) | control) & WF_ON_DATA ||
         hazard->traits & WF_TRAIT_POSSIBLE;
}

// It may rest on a relation between the sampled arguments that real ones never have.
static bool is_accident_of_arguments(const evidence *self, const wf_hazard *hazard) {
  if (!wf_moves_with_inputs(self->facts, hazard)) return false;
  if (is_collision(hazard)) return self->purpose != WF_PURPOSE_MAIN || is_global(hazard);
  if (self->purpose > WF_PURPOSE_PATHS || !is_global(hazard)) return false;
  if (hazard->first.object->scratch && (self->purpose == WF_PURPOSE_MAIN || hazard->launch->least_trips))
    return false;
  return hazard->launch->skips_moving_global || hazard->traits & WF_TRAIT_OVERFLOWED ||
         !has_one_input(self->facts, hazard);
}

static bool is_beside_the_purpose(const evidence *self, const wf_hazard *hazard) {
  if (self->purpose == WF_PURPOSE_GRID) return hazard->scope != WF_SCOPE_GRID;
  return self->purpose == WF_PURPOSE_GLOBAL && !is_global(hazard);
}

static bool (*const RULES[])(const evidence *, const wf_hazard *) = {
    is_beside_the_purpose,    is_unchecked,      is_forced_together,
    is_between_arrays,        is_scatter,        follows_from_collision,
    takes_global_data,        is_past_the_pitch, is_in_wrong_launch,
    is_accident_of_arguments,
};

static bool is_demoted(const evidence *self, const wf_hazard *hazard) {
  for (unsigned i = 0; i < WF_COUNT_OF(RULES); ++i)
    if (RULES[i](self, hazard)) return true;
  return false;
}

bool wf_triage(wf_arena *arena, const wf_survey *survey, wf_purpose purpose, const wf_hazards *found,
               wf_hazards *kept) {
  evidence self = {.survey = survey, .facts = survey->slice->facts, .purpose = purpose};
  WF_EACH (hazard, found->list) {
    if (discredits_launch(&self, hazard)) wf_set_add(&self.discredited, hazard->first.object);
    if (is_collision(hazard)) wf_map_link(arena, &self.collisions, hazard->first.op, hazard);
    if (!outruns_pitch(&self, hazard)) continue;
    wf_set_add(&self.outrun, hazard->first.object);
    // Where even small counts do it, the user is told that the store is unchecked.
    wf_hazard collision = *hazard;
    collision.traits |= WF_TRAIT_SELF | WF_TRAIT_POSSIBLE;
    if (hazard->launch->style == WF_STYLE_SMALL && !is_plain_global(hazard))
      wf_add_hazard(arena, kept, &collision);
  }

  bool unconfirmed = false;
  WF_EACH (hazard, found->list)
    if (!is_demoted(&self, hazard))
      wf_add_hazard(arena, kept, hazard);
    else if (is_global(hazard) && !is_collision(hazard))
      unconfirmed |= wf_moves_with_inputs(self.facts, hazard);
  return unconfirmed;
}
