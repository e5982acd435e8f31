#include "sample/survey.h"

#include "analysis/loop_invariance.h"
#include "sample/exploration.h"
#include "sample/goals.h"
#include "sample/main_launch.h"
#include "sample/samples.h"
#include "sample/shapes.h"
#include "sample/variations.h"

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
  if (survey->shape_is_known || facts->program->annotations.max_threads ||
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

wf_survey *wf_survey_kernel(wf_arena *arena, wf_slice *slice, bool strict) {
  wf_survey *survey = WF_NEW(arena, wf_survey);
  *survey = (wf_survey){
      .arena = arena, .slice = slice, .shape_is_known = slice->facts->program->annotations.block[0] != 0};
  survey->rehearsed = WF_NEW_ARRAY(arena, bool, slice->facts->count);
  note_unknowns(survey);
  if (!slice->checks_anything) return survey;
  survey->rules = wf_make_rules(arena, slice, strict);
  wf_find_steady_loops(slice);
  survey->hints = wf_find_hints(slice);
  survey->coverage = wf_set_goals(arena, slice);
  wf_arena scratch = {0};
  wf_hazards found;
  const wf_trace *trace = wf_find_main_launch(survey, &scratch, &found);
  if (trace->ending != WF_END_DONE) fail(survey, trace);
  survey->broken_assumptions = trace->broken_assumptions;
  bool unconfirmed = !survey->failed && wf_keep_sample(survey, trace, WF_PURPOSE_MAIN, &found);
  const wf_launch *main = trace->launch;
  wf_launch *shorter = trace->long_exit ? wf_shorten_loop(survey, trace) : NULL;
  wf_arena_free(&scratch);
  if (survey->failed) return survey;
  if (wf_volume(main->block) == 1 && !survey->shape_is_known &&
      slice->facts->program->annotations.max_threads != 1)
    wf_add_survey_fault(survey, &survey->doubts, NULL,
                        "no block of more than one thread stays inside the arrays");
  if (shorter) shorter->wants_whole_loops = true;
  if (shorter) wf_add_sample(survey, *shorter, WF_PURPOSE_PATHS);
  wf_add_variations(survey, main, unconfirmed);
  wf_add_other_shapes(survey, main);
  wf_explore_the_rest(survey, main);
  if (is_serial(survey)) leave_serial_kernel(survey);
  if (survey->steps >= WF_MAX_STEPS) fail(survey, &(wf_trace){.ending = WF_END_LIMIT});
  return survey;
}

void wf_complete_survey(wf_survey *survey) { (void)survey; }
