#include "analysis/survey.h"

#include "analysis/goals.h"
#include "analysis/main_launch.h"
#include "analysis/steady.h"
#include "analysis/triage.h"
#include "support/math.h"

enum {
  MAX_WISH_LAUNCHES = 6,
  MAX_FORCED_LAUNCHES = 5,
  SMALL_BLOCK = 64,
  SMALL_SCALE = 5,
  MIDDLE_SCALE = 45,
  MIDDLE_POWER = 64,
  FAR_BLOCK = 37,
  PATIENCE = 24,
  MAX_RETRIES = 8
};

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

wf_trace *wf_examine(wf_survey *survey, wf_arena *scratch, const wf_launch *launch, wf_coverage *coverage,
                     wf_hazards *hazards) {
  for (;;) {
    uint64_t left = WF_MAX_STEPS - WF_MIN(survey->steps, WF_MAX_STEPS);
    wf_trace *trace = wf_run(scratch, survey->slice, launch, coverage, WF_MIN(left, WF_MAX_RUN_STEPS));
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

static void add_fault(wf_survey *survey, wf_faults *faults, const wf_op *op, const char *text) {
  WF_EACH (known, *faults)
    if (known->op == op) return;
  WF_PUSH(survey->arena, *faults, (wf_fault){op, wf_format(survey->arena, "%s", text)});
}

// Returns wf_triage's answer.
static bool keep_sample(wf_survey *survey, const wf_trace *trace, wf_purpose purpose,
                        const wf_hazards *found) {
  wf_launch *launch = wf_copy(survey->arena, trace->launch, sizeof *launch);
  launch->stops_at_overrun = launch->stops_at_long_loop = launch->wants_whole_loops = false;
  WF_PUSH(survey->arena, survey->samples, (wf_sample){launch, purpose, trace->nudges});
  WF_EACH (fault, trace->faults)
    if (!launch->forced_blocks) add_fault(survey, &survey->faults, fault->op, fault->text);
  return wf_triage(survey->arena, survey, purpose, found, &survey->hazards);
}

// A launch that cannot finish breaks a precondition of the kernel's, and is left out.
static void add_sample(wf_survey *survey, wf_launch launch, wf_purpose purpose) {
  wf_arena scratch = {0};
  wf_hazards found;
  bool *accessed = wf_copy(&scratch, survey->coverage.accessed, survey->slice->facts->count);
  launch.stops_at_overrun = false;
  launch.skips_moving_global = purpose == WF_PURPOSE_PATHS;
  const wf_launch *next = wf_copy(survey->arena, &launch, sizeof launch);
  wf_coverage *coverage = purpose == WF_PURPOSE_PATHS ? &survey->coverage : NULL;
  wf_arena traces = {0};
  bool kept = false;
  for (unsigned tries = 0; next && tries < MAX_RETRIES; ++tries) {
    const wf_trace *trace = wf_examine(survey, &traces, next, coverage, &found);
    kept = trace->ending == WF_END_DONE && trace->broken_assumptions <= survey->broken_assumptions;
    if (kept) keep_sample(survey, trace, purpose, &found);
    next = trace->ending == WF_END_LONG_LOOP ? wf_shorten_loop(survey, trace) : NULL;
    wf_arena_free(&traces);
  }
  if (!kept) memcpy(survey->coverage.accessed, accessed, survey->slice->facts->count);
  wf_arena_free(&scratch);
}

// What decides the checked accesses and the synchronisation, and what decides the on-chip addresses alone.
typedef struct dependences {
  unsigned any, addresses;
  bool writes_global;
} dependences;

static dependences find_dependences(const wf_slice *slice) {
  const wf_facts *facts = slice->facts;
  dependences found = {0};
  WF_EACH (entry, facts->program->ops) {
    const wf_op *op = *entry;
    if (!wf_has_part(slice, op, WF_PART_CHECKED) && !wf_is_synchronisation(op->code)) continue;
    const wf_op *address = op->args[WF_ADDRESS];
    found.writes_global |= wf_may_point_into(facts, wf_written_pointer(op), WF_SPACE_GLOBAL);
    if (wf_may_point_into(facts, address, WF_SPACE_GLOBAL)) continue;
    found.any |= wf_control_of(facts, op) | (wf_depends(facts, address) & ~WF_ON_DATA);
    found.addresses |= wf_depends(facts, address);
  }
  return found;
}

static wf_launch with_small_block(const wf_survey *survey, wf_launch launch) {
  bool free = !survey->shape_is_known && !survey->slice->has_counts &&
              !survey->slice->facts->program->annotations.max_threads;
  if (free && launch.block[1] == 1) launch.block[0] = WF_MIN(launch.block[0], SMALL_BLOCK);
  if (free && launch.block[1] > 1 && launch.block[0] == WF_WARP_SIZE)
    launch.block[1] = WF_MIN(launch.block[1], 4);
  return launch;
}

static wf_launch with_style(wf_launch launch, wf_style style, uint64_t seed) {
  launch.style = style;
  launch.seed = seed;
  if (style == WF_STYLE_SMALL) launch.scale = SMALL_SCALE;
  memset(&launch.settings, 0, sizeof launch.settings);
  return launch;
}

static void add_scaled(wf_survey *survey, const wf_launch *main, uint64_t scale) {
  wf_launch scaled = with_style(*main, WF_STYLE_LARGE, 2);
  scaled.scale = scale;
  add_sample(survey, scaled, WF_PURPOSE_PATHS);
}

static void add_far_block(wf_survey *survey, const wf_launch *main) {
  wf_launch far = *main;
  far.scale *= MIDDLE_POWER;
  WF_EACH (op, survey->slice->facts->program->blocks.at[0]->ops)
    if ((*op)->code == WF_OP_SPECIAL && (*op)->variant >= WF_BLOCK_X && (*op)->variant <= WF_GRID_SIZE_Z)
      far =
          wf_with_setting(survey->arena, &far, *op, (*op)->variant <= WF_BLOCK_Z ? FAR_BLOCK : MIDDLE_POWER);
  add_sample(survey, far, WF_PURPOSE_PATHS);
}

static void vary_inputs(wf_survey *survey, const wf_launch *main, const dependences *on) {
  wf_launch small = with_small_block(survey, with_style(*main, WF_STYLE_SMALL, 1));
  if (on->any & (WF_ON_INPUT | WF_ON_SHAPE)) add_sample(survey, small, WF_PURPOSE_PATHS);
  // Which buffer is used last depends on whether the count is odd.
  ++small.scale;
  if (on->any & WF_ON_ARGUMENT && survey->hints.rings && !survey->slice->has_counts)
    add_sample(survey, small, WF_PURPOSE_PATHS);
  unsigned threads = wf_volume(main->block);
  if (on->addresses & WF_ON_ARGUMENT)
    add_scaled(survey, main, main->powers_of_two ? MIDDLE_POWER : MIDDLE_SCALE);
  if (on->addresses & WF_ON_ARGUMENT && main->powers_of_two && threads > MIDDLE_POWER)
    add_scaled(survey, main, threads);
  if (on->addresses & WF_ON_ARGUMENT && survey->hints.shifts)
    add_scaled(survey, main, 32U - (unsigned)__builtin_clz(threads));
  if (on->addresses & WF_ON_BLOCK && !main->clustered && !survey->slice->has_counts)
    add_far_block(survey, main);
  if (main->clustered && wf_volume(main->blocks) == 2 && !survey->slice->has_counts &&
      !survey->slice->facts->program->annotations.cluster[0]) {
    wf_launch wider = *main;
    wider.blocks[0] *= 2;
    add_sample(survey, wider, WF_PURPOSE_PATHS);
  }
  const wf_program *program = survey->slice->facts->program;
  for (unsigned i = 0; i < MAX_WISH_LAUNCHES; ++i) {
    const wf_launch *wished = wf_grant_wishes(survey->arena, program, &survey->coverage);
    if (wished) add_sample(survey, *wished, WF_PURPOSE_PATHS);
  }
}

// Whether `block` is in a loop whose condition stayed false for every input that was tried on it. Templates
// leave such loops behind, as in `for (k = min(0, n); k > 0; --k)`.
static bool never_iterates(const wf_survey *survey, const wf_block *header, const wf_block *block) {
  if (!wf_is_header(header) || !wf_loop_contains(header->loop, block)) return false;
  WF_EACH (next, header->successors) {
    const wf_goal *goal = &survey->coverage.blocks[(*next)->index];
    if (wf_loop_contains(header->loop, *next)) return goal->base && !goal->attempts && !goal->wish.op;
  }
  return false;
}

static bool is_in_open_loop(const wf_slice *slice, const wf_block *block) {
  for (const wf_loop *loop = block->loop; loop; loop = loop->parent)
    if (slice->loops[loop->id].open) return true;
  return false;
}

// Whether other inputs, or more iterations, could lead to a block that no sample reached.
static bool could_be_reached(const wf_survey *survey, const wf_block *block, unsigned *reason) {
  const wf_facts *facts = survey->slice->facts;
  const wf_block *top = block;
  while (top->index && !survey->coverage.blocks[top->index].reached)
    top = wf_flow_of(&facts->flow, top)->dominator;
  *reason = top == block ? 0 : wf_depends(facts, wf_terminator(top));
  if (!is_in_open_loop(survey->slice, top) || *reason & WF_ON_THREAD || survey->slice->has_counts)
    *reason &= ~WF_ON_ITERATION;
  return top == block || (*reason & (WF_ON_INPUT | WF_ON_ITERATION) && !never_iterates(survey, top, block));
}

// An on-chip access, from block `first` on, that some launch could make and no sample did.
static const wf_op *next_unexplored(const wf_survey *survey, uint32_t first, unsigned *reason) {
  const wf_facts *facts = survey->slice->facts;
  for (uint32_t i = first; i < facts->program->blocks.count; ++i)
    WF_EACH (op, facts->program->blocks.at[i]->ops) {
      if ((*op)->guard || !wf_has_part(survey->slice, *op, WF_PART_CHECKED) ||
          survey->coverage.accessed[(*op)->id])
        continue;
      wf_object_set touched = wf_objects_touched(facts, *op);
      bool elsewhere = wf_sets_meet(&touched, &facts->in_space[WF_SPACE_GLOBAL]) ||
                       wf_sets_meet(&touched, &facts->in_space[WF_SPACE_PRIVATE]);
      if (!elsewhere && could_be_reached(survey, (*op)->block, reason)) return *op;
    }
  return NULL;
}

static void add_forced(wf_survey *survey, const wf_launch *main, const wf_block *target) {
  const wf_launch *forced = wf_force_paths(survey->arena, survey->slice, &survey->coverage, main, target);
  if (forced) add_sample(survey, *forced, WF_PURPOSE_PATHS);
}

static void force_paths(wf_survey *survey, const wf_launch *main) {
  unsigned reason = 0;
  if (next_unexplored(survey, 0, &reason) && reason & WF_ON_ITERATION) {
    wf_launch patient = with_small_block(survey, *main);
    patient.patience = PATIENCE;
    add_sample(survey, patient, WF_PURPOSE_PATHS);
  }
  add_forced(survey, main, NULL);
  const wf_op *target = next_unexplored(survey, 0, &reason);
  for (unsigned i = 0; target && i < MAX_FORCED_LAUNCHES; ++i) {
    if (reason) add_forced(survey, main, target->block);
    target = next_unexplored(survey, target->block->index + 1, &reason);
  }
  target = next_unexplored(survey, 0, &reason);
  if (target)
    add_fault(survey, &survey->doubts, target,
              reason ? "no launch was found that reaches this access"
                     : "no launch was found in which this access stays inside its object");
}

// Blocks that order their accesses through flags or fences are left to their author.
static void compare_blocks(wf_survey *survey, const wf_launch *main) {
  const wf_program *program = survey->slice->facts->program;
  unsigned axis = 0;
  while (axis < 3 && !wf_reads_special(program, WF_BLOCK_X + axis)) ++axis;
  if (axis == 3 || main->clustered || survey->slice->orders_global) return;
  wf_launch pair = with_small_block(survey, with_style(*main, WF_STYLE_GENERIC, 0));
  pair.blocks[axis] = 2;
  wf_slice *whole = survey->slice;
  survey->slice = wf_take_grid_slice(survey->arena, whole->facts);
  if (survey->slice->checks_anything) add_sample(survey, pair, WF_PURPOSE_GRID);
  survey->slice = whole;
}

static void note_unknowns(wf_survey *survey) {
  const wf_facts *facts = survey->slice->facts;
  WF_EACH (entry, facts->program->ops) {
    const wf_op *op = *entry;
    if (op->code == WF_OP_MARK && op->variant == WF_MARK_SCRATCH &&
        wf_set_is_empty(wf_pointees(facts, op->args[WF_ADDRESS])))
      add_fault(survey, &survey->doubts, op,
                "this scratch pointer does not come from an argument or a variable");
    if (op->code != WF_OP_UNKNOWN) continue;
    WF_EACH_OBJECT (object, wf_pointees(facts, op->args[WF_ADDRESS]), &facts->program->objects) {
      wf_set_add(&survey->unchecked, object);
      wf_set_merge(&survey->unchecked, &facts->contents[object->id].objects);
    }
    add_fault(survey, &survey->doubts, op, wf_format(survey->arena, "%s is not understood", op->text));
  }
}

static void fail(wf_survey *survey, const wf_trace *trace) {
  survey->failed = true;
  survey->hazards = (wf_hazards){0};
  add_fault(survey, &survey->doubts, trace->ending == WF_END_LIMIT ? NULL : trace->ended_at,
            trace->ending == WF_END_LIMIT ? "the kernel exceeds the step limit"
                                          : "no launch was found in which every thread gets past this point");
}

wf_survey *wf_survey_kernel(wf_arena *arena, wf_slice *slice, bool strict) {
  wf_survey *survey = WF_NEW(arena, wf_survey);
  *survey = (wf_survey){
      .arena = arena, .slice = slice, .shape_is_known = slice->facts->program->annotations.block[0] != 0};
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
  bool unconfirmed = !survey->failed && keep_sample(survey, trace, WF_PURPOSE_MAIN, &found);
  const wf_launch *main = trace->launch;
  wf_launch *shorter = trace->long_exit ? wf_shorten_loop(survey, trace) : NULL;
  wf_arena_free(&scratch);
  if (survey->failed) return survey;
  dependences on = find_dependences(slice);
  if (shorter) shorter->wants_whole_loops = true;
  if (shorter) add_sample(survey, *shorter, WF_PURPOSE_PATHS);
  vary_inputs(survey, main, &on);
  force_paths(survey, main);
  if (unconfirmed) add_sample(survey, with_style(*main, WF_STYLE_GENERIC, 0), WF_PURPOSE_GLOBAL);
  if (on.writes_global) compare_blocks(survey, main);
  if (survey->steps >= WF_MAX_STEPS) fail(survey, &(wf_trace){.ending = WF_END_LIMIT});
  return survey;
}

wf_recheck wf_recheck_kernel(wf_survey *survey, wf_arena *arena, wf_hazards *hazards) {
  wf_recheck result = WF_RECHECK_DONE;
  *hazards = (wf_hazards){0};
  WF_EACH (sample, survey->samples) {
    if (sample->purpose == WF_PURPOSE_GRID || result != WF_RECHECK_DONE) continue;
    wf_arena scratch = {0};
    wf_hazards found;
    const wf_trace *trace = wf_examine(survey, &scratch, sample->launch, NULL, &found);
    if (trace->ending == WF_END_LIMIT)
      result = WF_RECHECK_LIMIT;
    else if (trace->ending != WF_END_DONE || (trace->nudges && !sample->nudges))
      result = WF_RECHECK_HANGS;
    wf_triage(arena, survey, sample->purpose, &found, hazards);
    wf_arena_free(&scratch);
  }
  return result;
}
