#include "sample/demotion.h"

#include "analysis/address.h"
#include "import/source.h"
#include "support/math.h"

enum { MAX_VECTOR_BYTES = 16 };

static bool is_plain_global(const wf_hazard *hazard) {
  return hazard->first.object->space == WF_SPACE_GLOBAL && !hazard->first.object->scratch;
}

// One store that meets itself in a later iteration has run past its pitch, which the real count never lets
// it.
static bool outruns_pitch(const wf_slice *slice, const wf_hazard *hazard) {
  const wf_op *op = hazard->first.op;
  if (!op || op != hazard->second.op || !hazard->first.writes || !hazard->second.writes ||
      hazard->lack != WF_LACK_EDGE)
    return false;
  const wf_loop *loop = hazard->scope == WF_SCOPE_GRID ? op->block->loop : hazard->carrier;
  return loop && slice->loops[loop->id].open && wf_is_linear_in(hazard->first.address, loop);
}

// A loaded index is already taken to be anything, so then only the arguments were sampled.
static bool moves_with_inputs(const wf_facts *facts, const wf_hazard *hazard) {
  unsigned depends = wf_depends(facts, hazard->first.address) | wf_depends(facts, hazard->second.address);
  bool loaded = hazard->traits & WF_TRAIT_POSSIBLE || hazard->first.object->space != WF_SPACE_GLOBAL;
  return depends & (WF_ON_ARGUMENT | (loaded ? 0 : WF_ON_DATA));
}

// With a single size there are no relations between arguments that the sample could have broken.
static bool has_one_input(const wf_facts *facts, const wf_hazard *hazard) {
  wf_arena arena = {0};
  const wf_op *only = NULL, *addresses[] = {hazard->first.address, hazard->second.address};
  bool one = true;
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

static bool is_no_accident(const wf_facts *facts, const wf_hazard *hazard) {
  return !moves_with_inputs(facts, hazard) ||
         (!(hazard->traits & WF_TRAIT_OVERFLOWED) && has_one_input(facts, hazard));
}

static bool has_loaded_index(const wf_hazard *hazard) {
  return hazard->traits & WF_TRAIT_POSSIBLE && !(hazard->traits & WF_TRAIT_COPIED);
}

// A store that fills an array, as neither an atomic nor a step of a tree does.
static bool could_fill_array(const wf_facts *facts, const wf_side *side) {
  unsigned address = wf_depends(facts, side->address);
  bool is_tree_step = false;
  WF_EACH (branch, wf_flow_of(&facts->flow, side->op->block)->controllers)
    is_tree_step |=
        !wf_flow_of(&facts->flow, *branch)->left &&
        (wf_depends(facts, wf_terminator(*branch)) & ~WF_ON_SHAPE) == (WF_ON_THREAD | WF_ON_ITERATION);
  return side->op->code != WF_OP_ATOMIC && !(is_tree_step && address & WF_ON_ITERATION);
}

uint32_t wf_excess_thread(const wf_survey *survey, const wf_hazard *hazard) {
  const wf_facts *facts = survey->slice->facts;
  const wf_object *object = hazard->first.object;
  bool bounded = facts->program->annotations.max_threads && hazard->launch->block[1] == 1;
  if (survey->shape_is_known || bounded || has_loaded_index(hazard) || !hazard->first.writes ||
      !hazard->second.writes)
    return 0;
  if (hazard->scope != WF_SCOPE_BLOCK ||
      hazard->traits & (WF_TRAIT_IN_WARP | WF_TRAIT_BETWEEN_ARRAYS | WF_TRAIT_MBARRIER))
    return 0;
  uint32_t a = wf_local_thread(hazard, &hazard->first), b = wf_local_thread(hazard, &hazard->second);
  uint32_t excess = WF_MAX(a, b) / WF_WARP_SIZE * WF_WARP_SIZE;
  unsigned depends = wf_depends(facts, hazard->first.address) | wf_depends(facts, hazard->second.address);
  bool moves = moves_with_inputs(facts, hazard);
  if (hazard->traits & WF_TRAIT_SELF)
    return moves || (depends | wf_control_of(facts, hazard->first.op)) & WF_ON_DATA ? 0 : excess;
  // Two stores whole warps apart fill neighbouring arrays, which a larger block would overrun.
  if (!could_fill_array(facts, &hazard->first) || !could_fill_array(facts, &hazard->second)) return 0;
  // A thread that a guard names by a constant is part of the block.
  const wf_op *higher = (a > b ? hazard->first : hazard->second).op;
  if (hazard->traits & WF_TRAIT_SINGLED_OUT && !(wf_control_of(facts, higher) & WF_ON_SHAPE)) return 0;
  bool unsized = object->dynamic || (object->space == WF_SPACE_GLOBAL && !moves);
  bool repeats = object->dynamic && wf_same_statement(hazard->first.op, hazard->second.op);
  bool even = (repeats || !(hazard->traits & WF_TRAIT_UNEVEN)) && a % WF_WARP_SIZE == b % WF_WARP_SIZE;
  return unsized && even && !(depends & WF_ON_SHAPE && !(depends & WF_ON_DATA)) &&
                 hazard->lack <= WF_LACK_WAIT
             ? excess
             : 0;
}

// One store, at an index that data decides.
static bool is_scatter(const wf_facts *facts, const wf_hazard *hazard) {
  return hazard->first.op == hazard->second.op && hazard->first.writes && hazard->second.writes &&
         wf_depends(facts, hazard->first.address) & WF_ON_DATA;
}

static bool is_vouched_for(const wf_survey *survey, wf_purpose purpose, const wf_hazard *hazard) {
  const wf_facts *facts = survey->slice->facts;
  bool global = hazard->first.object->space == WF_SPACE_GLOBAL, self = hazard->traits & WF_TRAIT_SELF;
  if (hazard->traits & (WF_TRAIT_BETWEEN_ARRAYS | WF_TRAIT_FORCED) ||
      wf_set_has(&survey->unchecked, hazard->first.object))
    return false;
  // In global memory only what is shown counts, and data never shows a collision.
  unsigned depends = wf_depends(facts, hazard->first.address) |
                     (hazard->first.op ? wf_control_of(facts, hazard->first.op) : 0);
  bool takes_data = depends & WF_ON_DATA || hazard->traits & WF_TRAIT_POSSIBLE;
  if (is_plain_global(hazard) && (self || hazard->scope == WF_SCOPE_GRID) && takes_data) return false;
  bool scatters =
      hazard->first.writes && hazard->second.writes &&
      wf_depends(facts, hazard->first.address) & wf_depends(facts, hazard->second.address) & WF_ON_DATA;
  if (is_plain_global(hazard) && scatters) return false;
  // Unusual inputs can spoil the prefix sums that keep a scatter apart.
  if (!self && purpose == WF_PURPOSE_PATHS && is_scatter(facts, hazard) && !has_loaded_index(hazard))
    return false;
  if (self && moves_with_inputs(facts, hazard)) return purpose == WF_PURPOSE_MAIN && !global;
  switch (purpose) {
  case WF_PURPOSE_GRID: return hazard->scope == WF_SCOPE_GRID;
  case WF_PURPOSE_GLOBAL: return global;
  case WF_PURPOSE_MAIN: return !is_plain_global(hazard) || is_no_accident(facts, hazard);
  default:
    return !global || (hazard->launch->skips_moving_global ? !moves_with_inputs(facts, hazard)
                                                           : is_no_accident(facts, hazard));
  }
}

static bool is_misaligned(const wf_side *side) {
  const wf_op *size = side->op && side->op->code == WF_OP_COPY ? side->op->args[WF_COUNT] : NULL;
  uint64_t bytes = wf_is_constant(size)                         ? size->number
                   : side->op && side->op->code <= WF_OP_ATOMIC ? side->op->number
                                                                : 0;
  return bytes && bytes <= MAX_VECTOR_BYTES && !(bytes & (bytes - 1)) && (uint64_t)side->offset % bytes;
}

// A store that collides with itself because of an argument, or with another block's for a thread that a
// smaller block lacks, shows that the launch is wrong for that object.
static bool discredits_launch(const wf_survey *survey, wf_purpose purpose, const wf_hazard *hazard) {
  // Vectors overlap when a sampled size is no multiple of their width.
  bool both_write = hazard->first.writes && hazard->second.writes && hazard->lack == WF_LACK_EDGE;
  bool overlaps =
      (both_write && !has_loaded_index(hazard) && hazard->first.offset != hazard->second.offset) ||
      is_misaligned(&hazard->first) || is_misaligned(&hazard->second);
  if (purpose == WF_PURPOSE_PATHS && overlaps && moves_with_inputs(survey->slice->facts, hazard)) return true;
  if (!(hazard->traits & WF_TRAIT_SELF) || has_loaded_index(hazard)) return false;
  bool shifted = wf_local_thread(hazard, &hazard->first) != wf_local_thread(hazard, &hazard->second);
  return hazard->scope == WF_SCOPE_GRID ? shifted && !survey->shape_is_known
                                        : moves_with_inputs(survey->slice->facts, hazard);
}

// In `if (key == wanted) { found = t; use(found); }`, the load races only if the store does with itself.
static bool follows_from_collision(const wf_facts *facts, const wf_hazard *hazard, const wf_map *collisions) {
  const wf_op *first = hazard->first.op, *second = hazard->second.op;
  return first && second && !hazard->carrier && first->block == second->block &&
         hazard->first.address == hazard->second.address && wf_control_of(facts, first) & WF_ON_DATA &&
         !(wf_depends(facts, hazard->first.address) & WF_ON_THREAD) && wf_map_find(collisions, first);
}

bool wf_triage(wf_arena *arena, const wf_survey *survey, wf_purpose purpose, const wf_hazards *found,
               wf_hazards *kept) {
  wf_object_set discredited = {0}, outrun = {0}, scattered = {0};
  wf_map collisions = {0};
  WF_EACH (hazard, found->list) {
    if (discredits_launch(survey, purpose, hazard)) wf_set_add(&discredited, hazard->first.object);
    if (hazard->traits & WF_TRAIT_SELF && is_scatter(survey->slice->facts, hazard))
      wf_set_add(&scattered, hazard->first.object);
    if (hazard->traits & WF_TRAIT_SELF) wf_map_link(arena, &collisions, hazard->first.op, hazard);
    if (!outruns_pitch(survey->slice, hazard)) continue;
    wf_set_add(&outrun, hazard->first.object);
    wf_hazard collision = *hazard;
    collision.traits |= WF_TRAIT_SELF | WF_TRAIT_POSSIBLE;
    if (hazard->launch->style == WF_STYLE_SMALL && !is_plain_global(hazard))
      wf_add_hazard(arena, kept, &collision);
  }
  bool unconfirmed = false;
  WF_EACH (hazard, found->list) {
    bool moves = moves_with_inputs(survey->slice->facts, hazard), self = hazard->traits & WF_TRAIT_SELF;
    bool suspect =
        wf_set_has(&discredited, hazard->first.object) && (purpose == WF_PURPOSE_GRID || (moves && !self));
    unsigned depends = wf_depends(survey->slice->facts, hazard->first.address) |
                       wf_depends(survey->slice->facts, hazard->second.address);
    if (wf_set_has(&outrun, hazard->first.object) && depends & WF_ON_ITERATION) continue;
    if (!self && follows_from_collision(survey->slice->facts, hazard, &collisions)) continue;
    // Indices that collide within an iteration do so across iterations too, and that is said once.
    if (!self && wf_set_has(&scattered, hazard->first.object) && is_scatter(survey->slice->facts, hazard))
      continue;
    if (!suspect && is_vouched_for(survey, purpose, hazard))
      wf_add_hazard(arena, kept, hazard);
    else
      unconfirmed |= moves && !self && hazard->first.object->space == WF_SPACE_GLOBAL;
  }
  return unconfirmed;
}
