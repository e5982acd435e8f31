// An estimate, then bisection. The inputs of a loop that is too long are scaled by what its exit test
// suggests. Rounding can leave far too little:
//
//   tiles = (m / 128) * (n / 256);     an eighth of each size may leave one tile, or none
//
// Then the inputs are bisected between the launch that was too long and the one that was too short.
#include "sample/loop_lengths.h"

#include "analysis/address.h"
#include "analysis/degree.h"
#include "support/math.h"

enum { BLIND_FACTOR = 8, MAX_SHORTENINGS = 12, COSTLY_STEPS = 16 << 20 };

// The factor for each input that makes a product of `degree` of them `ratio` times as large, by bisection.
static double root_of(double ratio, unsigned degree) {
  enum { STEPS = 64 };
  double low = ratio, high = 1;
  for (unsigned step = 0; degree > 1 && step < STEPS; ++step) {
    double middle = (low + high) / 2, power = 1;
    for (unsigned i = 0; i < degree; ++i) power *= middle;
    *(power < ratio ? &low : &high) = middle;
  }
  return low;
}

// The inputs that decide how often the pipelined loops inside `loop` run, by op id.
static wf_map find_inner_inputs(wf_arena *arena, const wf_slice *slice, const wf_loop *loop) {
  wf_map inner = {0};
  WF_EACH (block, slice->facts->program->blocks) {
    const wf_loop *left = wf_flow_of(&slice->facts->flow, *block)->left;
    if (!left || left->depth <= loop->depth || !slice->loops[left->id].paired || !slice->loops[left->id].open)
      continue;
    wf_ops inputs = wf_inputs_of(arena, slice->facts, wf_terminator(*block));
    WF_EACH (input, inputs) *wf_map_slot(arena, &inner, (*input)->id) = 1;
  }
  return inner;
}

// Returns whether any of the loop's inputs, apart from the `spared` ones, became smaller.
static bool scale_inputs(const wf_survey *survey, const wf_block *exit, double factor, const wf_map *spared,
                         wf_launch *launch) {
  bool changed = false;
  wf_ops inputs = wf_inputs_of(survey->arena, survey->slice->facts, wf_terminator(exit));
  WF_EACH (input, inputs) {
    if ((*input)->code == WF_OP_SPECIAL || (*input)->flags & WF_REAL || wf_map_get(spared, (*input)->id))
      continue;
    const wf_setting *setting = wf_find_setting(launch, *input);
    uint64_t value = setting ? setting->value : wf_default_input(launch, *input, (*input)->number);
    uint64_t scaled = WF_MAX((uint64_t)((double)value * factor), 1);
    if (launch->powers_of_two && !survey->slice->loops[exit->loop->id].paired)
      scaled = 1ULL << (63 - __builtin_clzll(scaled));
    changed |= scaled < value;
    if (scaled < value) *launch = wf_with_setting(survey->arena, launch, *input, scaled);
  }
  return changed;
}

static uint32_t target_of(const wf_trace *trace) {
  return trace->long_limit > BLIND_FACTOR ? trace->long_limit / 2 - 1 : trace->long_limit - 1;
}

wf_launch *wf_shorten_loop(const wf_survey *survey, const wf_trace *trace) {
  const wf_slice *slice = survey->slice;
  const wf_block *exit = trace->long_exit;
  wf_launch shorter = *trace->launch;
  uint64_t target = target_of(trace);
  uint64_t trips = trace->long_trips > target ? trace->long_trips : BLIND_FACTOR * target;
  double factor = root_of((double)target / (double)trips, wf_degree_of(slice->facts, wf_terminator(exit)));
  // Fewer tiles must not leave each tile's main loop with nothing to do.
  const wf_map inner = find_inner_inputs(survey->arena, slice, exit->loop), none = {0};
  bool changed = (inner.count && scale_inputs(survey, exit, factor, &inner, &shorter)) ||
                 scale_inputs(survey, exit, factor, &none, &shorter);
  // A size that has travelled through shared memory has no setting of its own.
  bool scales_all = !changed && shorter.style == WF_STYLE_LARGE && shorter.scale > 1 &&
                    slice->loops[exit->loop->id].paired &&
                    wf_depends(slice->facts, wf_terminator(exit)) & WF_ON_DATA;
  if (scales_all) shorter.scale = WF_MAX((uint64_t)((double)shorter.scale * factor), 1);
  return changed || scales_all ? wf_copy(survey->arena, &shorter, sizeof shorter) : NULL;
}

static uint32_t longest_run_of(const wf_trace *trace, const wf_loop *loop) {
  uint32_t longest = 0;
  WF_EACH (moment, trace->moments)
    for (const wf_iteration *at = moment->iteration; at; at = at->outer)
      if (at->loop == loop) longest = WF_MAX(longest, at->count + 1);
  return longest;
}

static uint64_t geometric_mean(uint64_t small, uint64_t large) {
  if (small >= large) return small;
  return WF_MAX((uint64_t)((double)large * root_of((double)small / (double)large, 2)), small);
}

static void take_inputs(wf_launch *launch, const wf_launch *from) {
  launch->scale = from->scale;
  launch->settings = from->settings;
}

static void bisect(const wf_survey *survey, const wf_length_search *search, wf_launch *launch) {
  take_inputs(launch, search->too_short);
  launch->scale = geometric_mean(launch->scale, search->too_long->scale);
  WF_EACH (setting, search->too_short->settings) {
    const wf_setting *other = wf_find_setting(search->too_long, setting->op);
    uint64_t large =
        other ? other->value : wf_default_input(search->too_long, setting->op, setting->op->number);
    if (setting->op->code != WF_OP_SPECIAL && (other || !(setting->op->flags & WF_REAL)))
      *launch = wf_with_setting(survey->arena, launch, setting->op, geometric_mean(setting->value, large));
  }
}

// Returns false if the loop that was shortened last may stay as it is.
static bool refine(const wf_survey *survey, wf_length_search *search, const wf_trace *trace,
                   wf_launch *launch) {
  bool is_too_long = trace->ending == WF_END_LONG_LOOP && trace->long_exit->loop == search->loop;
  uint32_t wanted = trace->steps > COSTLY_STEPS ? WF_MIN(search->wanted, 2) : search->wanted;
  if (is_too_long ? !search->too_short : longest_run_of(trace, search->loop) >= wanted) return false;
  *(is_too_long ? &search->too_long : &search->too_short) = trace->launch;
  if (search->bisections++ < WF_MAX_BISECTIONS) {
    bisect(survey, search, launch);
    return true;
  }
  if (is_too_long) take_inputs(launch, search->too_short);
  search->loop = NULL;
  return is_too_long;
}

bool wf_adjust_lengths(const wf_survey *survey, wf_length_search *search, const wf_trace *trace,
                       wf_launch *launch) {
  // Another loop that is cut first may keep this one from going round at all.
  bool is_shown =
      trace->ending == WF_END_DONE || (search->loop && trace->long_exit->loop->depth <= search->loop->depth);
  if (search->loop && is_shown && refine(survey, search, trace, launch)) return true;
  search->loop = NULL;
  if (trace->ending == WF_END_DONE) return false;
  const wf_launch *shorter = ++search->shortenings < MAX_SHORTENINGS ? wf_shorten_loop(survey, trace) : NULL;
  if (!shorter) return false;
  const wf_loop *loop = trace->long_exit->loop;
  *launch = *shorter;
  *search = (wf_length_search){survey->slice->loops[loop->id].paired ? loop : NULL, trace->launch,
                               .wanted = (2 * target_of(trace) + 2) / 3, .shortenings = search->shortenings};
  return true;
}
