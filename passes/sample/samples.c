#include "sample/samples.h"

#include "analysis/address.h"
#include "sample/demotion.h"
#include "sample/loop_lengths.h"
#include "support/math.h"

enum { SMALL_BLOCK = 64, MAX_RETRIES = 12 };

wf_launch wf_with_small_block(const wf_survey *survey, wf_launch launch) {
  bool free = launch.origin == WF_ORIGIN_GUESS && !survey->slice->has_counts &&
              !(launch.known && launch.known->block[0] + launch.known->block[1] > 1);
  if (free && launch.block[1] == 1) launch.block[0] = WF_MIN(launch.block[0], SMALL_BLOCK);
  if (free && launch.block[1] > 1 && launch.block[0] == WF_WARP_SIZE)
    launch.block[1] = WF_MIN(launch.block[1], 4);
  return launch;
}

// Two stores are no hazard if they store one value. Values are computed only once that matters.
static bool asks_for_values(wf_survey *survey, const wf_hazards *hazards) {
  bool grown = false;
  WF_EACH (hazard, hazards->list) {
    bool moot = hazard->first.object->space == WF_SPACE_GLOBAL && hazard->traits & WF_TRAIT_SELF &&
                wf_depends(survey->slice->facts, hazard->first.address) & (WF_ON_ARGUMENT | WF_ON_DATA);
    if (!(hazard->traits & WF_TRAIT_VALUES_UNKNOWN) || moot) continue;
    grown |= wf_keep_value(survey->slice, hazard->first.op);
    grown |= wf_keep_value(survey->slice, hazard->second.op);
  }
  return grown;
}

// Of two loads from one address, the first decides whether a setting counts. Leaving one out could change
// that.
static bool sets_a_load(const wf_launch *launch) {
  WF_EACH (setting, launch->settings)
    if (setting->op->code == WF_OP_LOAD) return true;
  return false;
}

// What only leads to accesses that a launch does not record is not run.
static const wf_slice *slice_for(const wf_survey *survey, wf_arena *scratch, const wf_launch *launch) {
  const wf_slice *whole = survey->slice;
  if (launch->records_nothing && !sets_a_load(launch))
    return wf_narrow_slice(scratch, whole, &(wf_object_set){0});
  const wf_object_set *in_space = whole->facts->in_space;
  if (!launch->skips_shared || !wf_sets_meet(&whole->checked, &in_space[WF_SPACE_SHARED])) return whole;
  return wf_narrow_slice(scratch, whole, &in_space[WF_SPACE_GLOBAL]);
}

wf_trace *wf_examine(wf_survey *survey, wf_arena *scratch, const wf_launch *launch, wf_coverage *coverage,
                     wf_hazards *hazards) {
  for (;;) {
    uint64_t left = WF_MAX_STEPS - WF_MIN(survey->steps, WF_MAX_STEPS);
    wf_trace *trace =
        wf_run(scratch, slice_for(survey, scratch, launch), launch, coverage, WF_MIN(left, WF_MAX_RUN_STEPS));
    *hazards = (wf_hazards){0};
    if (trace->ending == WF_END_DONE &&
        !wf_detect_hazards(scratch, &survey->rules, trace, survey->pool_offsets,
                           WF_MIN(left, 2ULL * WF_MAX_RUN_STEPS), hazards))
      trace->ending = WF_END_LIMIT;
    survey->steps += trace->steps;
    if (trace->ending != WF_END_DONE || !asks_for_values(survey, hazards)) return trace;
    wf_arena_free(scratch);
  }
}

void wf_add_survey_fault(wf_survey *survey, wf_faults *faults, const wf_op *op, const char *text) {
  WF_EACH (known, *faults)
    if (known->op == op) return;
  WF_PUSH(survey->arena, *faults, (wf_fault){op, wf_format(survey->arena, "%s", text)});
}

void wf_add_shape(wf_survey *survey, const wf_launch *launch) {
  WF_EACH (shape, survey->shapes) {
    bool same_cluster =
        !launch->clustered || memcmp((*shape)->blocks, launch->blocks, sizeof launch->blocks) == 0;
    if ((*shape)->known == launch->known && same_cluster &&
        memcmp((*shape)->block, launch->block, sizeof launch->block) == 0)
      return;
  }
  WF_PUSH(survey->arena, survey->shapes, wf_copy(survey->arena, launch, sizeof *launch));
}

bool wf_keep_sample(wf_survey *survey, const wf_trace *trace, wf_purpose purpose, const wf_hazards *found) {
  wf_launch *launch = wf_copy(survey->arena, trace->launch, sizeof *launch);
  launch->stops_at_overrun = launch->stops_at_long_loop = launch->wants_whole_loops = false;
  WF_PUSH(survey->arena, survey->samples,
          (wf_sample){launch, purpose, found->list.count != 0, .nudges = trace->nudges});
  WF_EACH (moment, trace->moments)
    if (!trace->cut_handshakes && moment->op->id < survey->slice->facts->count)
      survey->rehearsed[moment->op->id] = true;
  survey->has_whole_run |= !trace->cut_handshakes;
  if (!launch->skips_shared && purpose != WF_PURPOSE_GRID) wf_add_shape(survey, launch);
  if (trace->rare_agreements && purpose <= WF_PURPOSE_PATHS) survey->lucky = launch;
  WF_EACH (fault, trace->faults)
    if (!launch->forced_blocks) wf_add_survey_fault(survey, &survey->faults, fault->op, fault->text);
  const uint32_t changes = survey->hazards.changes;
  const bool unconfirmed = wf_triage(survey->arena, survey, purpose, found, &survey->hazards);
  WF_LAST(survey->samples).leads = survey->hazards.changes != changes;
  return unconfirmed;
}

// Conflicts in global memory are the main launch's to find, unless it never came to a store between barriers.
static bool has_unseen_global_store(const wf_survey *survey) {
  const wf_facts *facts = survey->slice->facts;
  WF_EACH (op, facts->program->ops) {
    const wf_loop *loop = (*op)->code == WF_OP_STORE ? (*op)->block->loop : NULL;
    if (loop && survey->slice->loops[loop->id].synchronises &&
        !survey->coverage.blocks[loop->last->index].reached &&
        wf_has_part(survey->slice, *op, WF_PART_CHECKED) &&
        wf_may_point_into(facts, (*op)->args[WF_ADDRESS], WF_SPACE_GLOBAL))
      return true;
  }
  return false;
}

// Inputs that were searched for and put the kernel's own barriers out of step are none that it gets.
static bool is_credible(const wf_survey *survey, const wf_trace *trace) {
  if (trace->ending != WF_END_DONE || trace->broken_assumptions > survey->broken_assumptions) return false;
  return !trace->launch->least_trips || !trace->mispairs;
}

void wf_add_sample(wf_survey *survey, wf_launch launch, wf_purpose purpose) {
  wf_arena scratch = {0};
  wf_hazards found;
  bool *accessed = wf_copy(&scratch, survey->coverage.accessed, survey->slice->facts->count);
  launch.stops_at_overrun = false;
  launch.skips_moving_global = purpose == WF_PURPOSE_PATHS && !has_unseen_global_store(survey);
  const wf_launch *next = wf_copy(survey->arena, &launch, sizeof launch);
  wf_coverage *coverage = purpose == WF_PURPOSE_PATHS ? &survey->coverage : NULL;
  wf_arena traces = {0};
  wf_length_search lengths = {0};
  for (unsigned tries = 1; next && tries <= MAX_RETRIES; ++tries) {
    const wf_trace *trace = wf_examine(survey, &traces, next, coverage, &found);
    bool is_too_long = trace->ending == WF_END_LONG_LOOP;
    // A launch that is merely short is kept if the tries left might not get back to it.
    bool may_lengthen = trace->ending == WF_END_DONE && tries + WF_MAX_BISECTIONS < MAX_RETRIES;
    bool tries_again = (is_too_long || may_lengthen) && wf_adjust_lengths(survey, &lengths, trace, &launch);
    bool kept = !tries_again && is_credible(survey, trace);
    if (kept) wf_keep_sample(survey, trace, purpose, &found);
    if (!kept) memcpy(survey->coverage.accessed, accessed, survey->slice->facts->count);
    if (trace->ending == WF_END_LIMIT)
      wf_add_survey_fault(survey, &survey->doubts, NULL, "a launch exceeds the step limit");
    next = tries_again ? wf_copy(survey->arena, &launch, sizeof launch) : NULL;
    wf_arena_free(&traces);
  }
  wf_arena_free(&scratch);
}

// Barriers' counts say how many threads there are, which is no guess.
static bool is_guess(const wf_survey *survey, const wf_launch *launch) {
  return launch->origin == WF_ORIGIN_GUESS && wf_volume(launch->block) > WF_WARP_SIZE &&
         !survey->slice->has_counts && !launch->clustered;
}

static void mark_guesses(const wf_survey *survey, const wf_hazards *hazards) {
  WF_EACH (hazard, hazards->list)
    if (is_guess(survey, hazard->launch) && hazard->lack == WF_LACK_EDGE &&
        !wf_has_pair(&survey->certain, hazard))
      hazard->traits |= WF_TRAIT_GUESSED;
}

void wf_test_guesses(wf_survey *survey) {
  for (uint32_t i = 0; i < survey->samples.count && survey->hazards.list.count; ++i) {
    const wf_sample *sample = &survey->samples.at[i];
    if (!sample->has_hazards) continue;
    wf_launch warp = *sample->launch;
    if (is_guess(survey, &warp)) {
      warp.block[0] = WF_MIN(warp.block[0], WF_WARP_SIZE);
      warp.block[1] = WF_MIN(warp.block[1], WF_WARP_SIZE / warp.block[0]);
      warp.block[2] = WF_MIN(warp.block[2], WF_WARP_SIZE / warp.block[0] / warp.block[1]);
    } else if (warp.origin != WF_ORIGIN_GUESS || wf_volume(warp.block) > WF_WARP_SIZE) {
      continue;
    }
    wf_arena scratch = {0};
    wf_hazards found;
    wf_slice *whole = survey->slice;
    if (sample->purpose == WF_PURPOSE_GRID) survey->slice = wf_take_grid_slice(survey->arena, whole->facts);
    wf_examine(survey, &scratch, &warp, NULL, &found);
    survey->slice = whole;
    wf_add_pairs(survey->arena, &survey->certain, &found);
    wf_arena_free(&scratch);
  }
  mark_guesses(survey, &survey->hazards);
}

bool wf_shows_new_hazard(wf_survey *survey, wf_launch launch, const wf_hazards *known) {
  wf_arena scratch = {0}, arena = {0};
  wf_hazards found, kept = {0};
  launch.stops_at_overrun = launch.stops_at_long_loop = false;
  launch.skips_moving_global = true;
  if (is_credible(survey, wf_examine(survey, &scratch, &launch, NULL, &found)))
    wf_triage(&arena, survey, WF_PURPOSE_PATHS, &found, &kept);
  const wf_pairs pairs = wf_pairs_of(&arena, known);
  const bool is_new = !wf_has_all_pairs(&pairs, &kept);
  wf_arena_free(&scratch);
  wf_arena_free(&arena);
  return is_new;
}

wf_recheck wf_recheck_kernel(wf_survey *survey, wf_arena *arena, wf_hazards *hazards) {
  return wf_recheck_within(survey, arena, NULL, hazards);
}

static wf_recheck outcome_of(const wf_sample *sample, const wf_trace *trace) {
  if (trace->ending == WF_END_LIMIT) return WF_RECHECK_LIMIT;
  return wf_still_ends(sample, trace) ? WF_RECHECK_DONE : WF_RECHECK_HANGS;
}

static wf_recheck rerun(wf_survey *survey, wf_arena *arena, const wf_sample *sample, const wf_launch *launch,
                        wf_hazards *hazards) {
  wf_arena scratch = {0};
  wf_hazards found;
  const wf_recheck result = outcome_of(sample, wf_examine(survey, &scratch, launch, NULL, &found));
  wf_triage(arena, survey, sample->purpose, &found, hazards);
  wf_arena_free(&scratch);
  return result;
}

// More synchronisation adds no hazard, though overlaps and stricter rules may.
static bool can_only_improve(const wf_survey *survey) {
  return !survey->pool_offsets && survey->rules.strict_tensor == survey->rules.strict;
}

// Such a run is cheaper and cuts its loops later, so only the sample itself can show that a repair is to
// blame.
static wf_recheck see_it_end(wf_survey *survey, wf_arena *arena, const wf_sample *sample,
                             wf_hazards *hazards) {
  wf_launch quiet = *sample->launch;
  quiet.records_nothing = true;
  if (rerun(survey, arena, sample, &quiet, hazards) == WF_RECHECK_DONE) return WF_RECHECK_DONE;
  return rerun(survey, arena, sample, sample->launch, hazards);
}

typedef struct selection {
  bool leaders, followers;
  bool only_ends;        // their hazards are not wanted
  const wf_pairs *known; // see wf_recheck_within
} selection;

static wf_recheck recheck_some(wf_survey *survey, wf_arena *arena, selection which, wf_hazards *hazards) {
  wf_recheck result = WF_RECHECK_DONE;
  WF_EACH (sample, survey->samples) {
    const bool is_selected =
        sample->purpose != WF_PURPOSE_GRID && (sample->leads ? which.leaders : which.followers);
    if (!is_selected || result != WF_RECHECK_DONE) continue;
    const bool is_quiet = which.only_ends || (!sample->has_hazards && can_only_improve(survey));
    result = is_quiet ? see_it_end(survey, arena, sample, hazards)
                      : rerun(survey, arena, sample, sample->launch, hazards);
    if (result == WF_RECHECK_DONE && which.known && !wf_has_all_pairs(which.known, hazards))
      result = WF_RECHECK_WORSE;
  }
  mark_guesses(survey, hazards);
  return result;
}

wf_recheck wf_recheck_within(wf_survey *survey, wf_arena *arena, const wf_pairs *known, wf_hazards *hazards) {
  *hazards = (wf_hazards){0};
  return recheck_some(survey, arena, (selection){.leaders = true, .followers = true, .known = known},
                      hazards);
}

wf_recheck wf_recheck_followers(wf_survey *survey, wf_arena *arena, wf_hazards *hazards) {
  return recheck_some(survey, arena, (selection){.followers = true}, hazards);
}

static bool has_race(const wf_hazards *hazards) {
  WF_EACH (hazard, hazards->list)
    if (!(hazard->traits & WF_TRAIT_SELF)) return true;
  return false;
}

wf_recheck wf_recheck_leaders(wf_survey *survey, wf_arena *arena, wf_hazards *hazards, bool *is_partial) {
  *is_partial = false;
  // The repairs of a protocol are judged by all that its runs show.
  if (!can_only_improve(survey) || survey->slice->has_counts)
    return wf_recheck_kernel(survey, arena, hazards);
  *hazards = (wf_hazards){0};
  const wf_recheck result = recheck_some(survey, arena, (selection){.leaders = true}, hazards);
  if (result != WF_RECHECK_DONE) return result;
  WF_EACH (sample, survey->samples)
    *is_partial |= !sample->leads && sample->has_hazards && sample->purpose != WF_PURPOSE_GRID;
  *is_partial &= has_race(hazards);
  return recheck_some(survey, arena, (selection){.followers = true, .only_ends = *is_partial}, hazards);
}
