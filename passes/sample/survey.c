#include "sample/survey.h"

#include "analysis/loop_invariance.h"
#include "sample/aim.h"
#include "sample/exploration.h"
#include "sample/goals.h"
#include "sample/loop_lengths.h"
#include "sample/main_launch.h"
#include "sample/samples.h"
#include "sample/shapes.h"
#include "sample/variations.h"

#include <assert.h>

// Known launches beyond the first few are checked for as long as that stays cheap.
enum { SURE_LAUNCHES = 6, STEPS_FOR_LAUNCHES = WF_MAX_STEPS / 10 };
enum { MAX_KEPT_STEPS = 50000000 };

static void note_unknowns(wf_survey *survey) {
  const wf_facts *facts = survey->slice->facts;
  WF_EACH (entry, facts->program->ops) {
    const wf_op *op = *entry;
    if (op->code == WF_OP_MARK && op->variant == WF_MARK_SCRATCH &&
        wf_set_is_empty(wf_pointees(facts, op->args[WF_ADDRESS])))
      wf_add_survey_fault(survey, &survey->doubts, op,
                          "this scratch pointer does not come from an argument or a variable");
    if (op->code != WF_OP_UNKNOWN) continue;
    WF_EACH_OBJECT (object, wf_pointees(facts, op->args[WF_ADDRESS]), &facts->program->objects) {
      wf_set_add(&survey->unchecked, object);
      wf_set_merge(&survey->unchecked, &facts->contents[object->id].objects);
    }
    wf_add_survey_fault(survey, &survey->doubts, op,
                        wf_format(survey->arena, "%s is not understood", op->text));
  }
}

// Whether a kernel is written for one thread: it has no shared memory, and never asks which thread it is.
static bool is_serial(const wf_survey *survey) {
  const wf_facts *facts = survey->slice->facts;
  if (survey->samples.at[0].launch->origin != WF_ORIGIN_GUESS ||
      !wf_set_is_empty(&facts->in_space[WF_SPACE_SHARED]))
    return false;
  WF_EACH (op, facts->program->ops)
    if ((*op)->code == WF_OP_ATOMIC || wf_is_synchronisation((*op)->code) || wf_is_exchange((*op)->code) ||
        ((*op)->code == WF_OP_SPECIAL && wf_depends(facts, *op) & (WF_ON_THREAD | WF_ON_SHAPE)))
      return false;
  return true;
}

static void leave_serial_kernel(wf_survey *survey) {
  wf_hazards all = survey->hazards;
  const wf_op *racy = NULL;
  survey->hazards = (wf_hazards){0};
  WF_EACH (hazard, all.list)
    if (hazard->scope == WF_SCOPE_GRID)
      wf_add_hazard(survey->arena, &survey->hazards, hazard);
    else if (!racy)
      racy = hazard->second.op;
  if (racy)
    wf_add_survey_fault(
        survey, &survey->doubts, racy,
        "the kernel never reads threadIdx, and this access races unless a block has one thread");
}

static void fail(wf_survey *survey, const wf_trace *trace) {
  survey->failed = true;
  survey->hazards = (wf_hazards){0};
  wf_add_survey_fault(survey, &survey->doubts, trace->ending == WF_END_LIMIT ? NULL : trace->ended_at,
                      trace->ending == WF_END_LIMIT
                          ? "the kernel exceeds the step limit"
                          : "no launch was found in which every thread gets past this point");
}

static void add_all_samples(wf_survey *survey, const wf_launch *main, bool unconfirmed, const wf_aim *aim) {
  wf_add_variations(survey, main, unconfirmed);
  WF_EACH (launch, aim->launches) wf_add_sample(survey, *launch, WF_PURPOSE_PATHS);
  WF_EACH (launch, aim->guarded) wf_add_forced_sample(survey, launch);
  WF_EACH (loop, aim->loops) wf_repeat_loop(survey, main, *loop);
  wf_explore_the_rest(survey, main);
}

static bool is_wanted_for_banks(const wf_survey *survey, const wf_trace *trace) {
  return !survey->main_trace && survey->samples.count == 1 && trace->steps <= MAX_KEPT_STEPS &&
         !wf_set_is_empty(&survey->slice->facts->in_space[WF_SPACE_SHARED]);
}

// Returns null if there is no launch that the kernel gets through.
static const wf_launch *add_main_sample(wf_survey *survey, const wf_known_launch *known, bool *unconfirmed,
                                        wf_launch **shorter) {
  wf_arena scratch = {0};
  wf_hazards found;
  survey->coverage = wf_set_goals(survey->arena, survey->slice);
  const wf_trace *trace = wf_find_main_launch(survey, known, &scratch, &found);
  const wf_launch *main = trace->ending == WF_END_DONE ? trace->launch : NULL;
  survey->broken_assumptions = trace->broken_assumptions;
  if (main)
    *unconfirmed = wf_keep_sample(survey, trace, WF_PURPOSE_MAIN, &found);
  else
    fail(survey, trace);
  *shorter = main && trace->long_exit ? wf_shorten_loop(survey, trace) : NULL;
  if (main && is_wanted_for_banks(survey, trace)) {
    survey->main_trace = trace;
    wf_arena_adopt(survey->arena, &scratch);
  }
  wf_arena_free(&scratch);
  return main;
}

// What is proved needs no more samples.
static void survey_launch(wf_survey *survey, const wf_known_launch *known) {
  const uint32_t first_shape = survey->shapes.count;
  bool unconfirmed = false;
  wf_launch *shorter = NULL;
  const wf_launch *main = add_main_sample(survey, known, &unconfirmed, &shorter);
  if (!main) return;
  if (wf_volume(main->block) == 1 && main->origin == WF_ORIGIN_GUESS)
    wf_add_survey_fault(survey, &survey->doubts, NULL,
                        "no block of more than one thread stays inside the arrays");
  wf_add_other_shapes(survey, main);

  const wf_aim aim = wf_take_aim(survey, first_shape);
  survey->is_proved &= aim.is_proved;
  const wf_object_set *shared = &survey->slice->facts->in_space[WF_SPACE_SHARED];
  wf_launch base = *main;
  base.skips_shared = aim.is_proved && !wf_set_is_empty(shared) && !survey->wants_all_samples;
  if (base.skips_shared &&
      !wf_sets_meet(&survey->slice->checked, &survey->slice->facts->in_space[WF_SPACE_GLOBAL]))
    return;
  if (shorter) {
    shorter->wants_whole_loops = true;
    shorter->skips_shared = base.skips_shared;
    wf_add_sample(survey, *shorter, WF_PURPOSE_PATHS);
  }
  add_all_samples(survey, wf_copy(survey->arena, &base, sizeof base), unconfirmed, &aim);
}

static bool are_alike(const wf_known_launch *a, const wf_known_launch *b, bool by_arguments) {
  if (memcmp(a->block, b->block, sizeof a->block) != 0 ||
      memcmp(a->cluster, b->cluster, sizeof a->cluster) != 0)
    return false;
  if ((wf_volume(a->grid) == 1) != (wf_volume(b->grid) == 1)) return false;
  bool same = a->arguments.count == b->arguments.count;
  for (uint32_t i = 0; same && i < a->arguments.count; ++i)
    same = a->arguments.at[i].kind == b->arguments.at[i].kind &&
           a->arguments.at[i].value == b->arguments.at[i].value;
  return same || !by_arguments;
}

static void survey_launches(wf_survey *survey) {
  const wf_program *program = survey->slice->facts->program;
  const wf_known_launch *all = program->annotations.launches.at;
  bool fixes_arguments = false;
  WF_EACH (op, program->blocks.at[0]->ops) fixes_arguments |= (*op)->is_fixed;
  if (!program->annotations.launches.count) survey_launch(survey, NULL);
  for (uint32_t i = 0, done = 0; i < program->annotations.launches.count && !survey->failed; ++i) {
    bool is_new = true;
    for (uint32_t k = 0; k < i; ++k) is_new &= !are_alike(&all[k], &all[i], fixes_arguments);
    if (!is_new) continue;
    if (done++ >= SURE_LAUNCHES && survey->steps >= STEPS_FOR_LAUNCHES) {
      wf_add_survey_fault(
          survey, &survey->doubts, NULL,
          wf_format(survey->arena, "the launches from line %u on exceed the step limit", all[i].line));
      break;
    }
    survey_launch(survey, &all[i]);
  }
  if (survey->steps >= WF_MAX_STEPS) fail(survey, &(wf_trace){.ending = WF_END_LIMIT});
}

wf_survey *wf_survey_kernel(wf_arena *arena, wf_slice *slice, bool strict) {
  wf_survey *survey = WF_NEW(arena, wf_survey);
  *survey = (wf_survey){.arena = arena,
                        .slice = slice,
                        .rehearsed = WF_NEW_ARRAY(arena, bool, slice->facts->count),
                        .is_proved = true};
  note_unknowns(survey);
  if (!slice->checks_anything) {
    survey->is_proved = wf_set_is_empty(&slice->facts->in_space[WF_SPACE_SHARED]);
    return survey;
  }
  survey->rules = wf_make_rules(arena, slice, strict);
  wf_find_steady_loops(slice);
  survey->hints = wf_find_hints(slice);
  survey_launches(survey);
  if (!survey->failed && is_serial(survey)) leave_serial_kernel(survey);
  if (!survey->failed) wf_test_guesses(survey);
  return survey;
}

void wf_complete_survey(wf_survey *survey) {
  if (!survey->is_proved || survey->wants_all_samples || !survey->samples.count) return;
  assert(survey->slice->facts->program->ops.count == survey->slice->facts->count);
  survey->wants_all_samples = true;
  survey->samples.count = survey->shapes.count = 0;
  survey_launches(survey);
}
