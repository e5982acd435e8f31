#include "sample/exploration.h"

#include "sample/goals.h"
#include "sample/samples.h"
#include "support/math.h"

enum { MAX_FORCED_LAUNCHES = 5, MAX_DETOURS = 2, MAX_REDRAWS = 2 };
enum { PATIENCE = 24, MAX_COUNTER_DEPTH = 8 };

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

// The nearest dominator that some sample reached, or the block itself.
static const wf_block *last_reached(const wf_survey *survey, const wf_block *block) {
  while (block->index && !survey->coverage.blocks[block->index].reached)
    block = wf_flow_of(&survey->slice->facts->flow, block)->dominator;
  return block;
}

bool wf_is_unsampled(const wf_survey *survey, const wf_block *block) {
  const wf_block *top = last_reached(survey, block);
  return top != block && !never_iterates(survey, top, block);
}

// Whether a value follows from constants and the counters of loops that do too, so that samples see all of
// it.
static bool is_exhausted(const wf_slice *slice, const wf_op *op, const wf_op *counter, unsigned depth) {
  if (op == counter || !(wf_depends(slice->facts, op) & WF_ON_ITERATION)) return true;
  if (!depth--) return false;
  if (op->incoming) {
    const wf_loop *loop = op->block->loop;
    bool is_short = wf_is_header(op->block) && !slice->loops[loop->id].open && !slice->loops[loop->id].spins;
    for (uint32_t i = 0; is_short && i < op->block->predecessors.count; ++i)
      is_short = is_exhausted(slice, op->incoming[i], op, depth);
    return is_short;
  }
  bool all = wf_is_arithmetic(op->code) || op->code == WF_OP_BRANCH;
  for (unsigned i = 0; all && i < WF_ROLES; ++i) all = is_exhausted(slice, op->args[i], counter, depth);
  return all;
}

static bool is_in_open_loop(const wf_slice *slice, const wf_block *block) {
  for (const wf_loop *loop = block->loop; loop; loop = loop->parent)
    if (slice->loops[loop->id].open) return true;
  return false;
}

// Whether other inputs, or more iterations, could lead to a block that no sample reached.
static bool could_be_reached(const wf_survey *survey, const wf_block *block, unsigned *reason) {
  const wf_facts *facts = survey->slice->facts;
  const wf_block *top = last_reached(survey, block);
  *reason = top == block ? 0 : wf_depends(facts, wf_terminator(top));
  if (!is_in_open_loop(survey->slice, top) || *reason & WF_ON_THREAD || survey->slice->has_counts ||
      is_exhausted(survey->slice, wf_terminator(top), NULL, MAX_COUNTER_DEPTH))
    *reason &= ~WF_ON_ITERATION;
  return top == block || (*reason & (WF_ON_INPUT | WF_ON_ITERATION) && wf_is_unsampled(survey, block));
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
      WF_EACH_OBJECT (object, &touched, &facts->program->objects) elsewhere |= object->reserved;
      if (!elsewhere && could_be_reached(survey, (*op)->block, reason)) return *op;
    }
  return NULL;
}

static void add_forced(wf_survey *survey, const wf_launch *main, const wf_block *target) {
  const wf_launch *forced = wf_force_paths(survey->arena, survey->slice, &survey->coverage, main, target);
  if (forced) wf_add_sample(survey, *forced, WF_PURPOSE_PATHS);
}

// A repair in a guarded arm must not pass for one that orders what happens when the arm is skipped.
static void add_detours(wf_survey *survey, const wf_launch *main) {
  for (unsigned depth = 0; depth < MAX_DETOURS && survey->hazards.list.count; ++depth) {
    const wf_launch *detour = wf_force_detours(survey->arena, survey->slice, main, depth);
    if (detour) wf_add_sample(survey, *detour, WF_PURPOSE_PATHS);
  }
}

// Sampled words are often small, so two of them are equal now and then.
static void redraw_data(wf_survey *survey) {
  for (unsigned i = 0; i < MAX_REDRAWS && survey->lucky; ++i) {
    wf_launch redrawn = *survey->lucky;
    redrawn.seed = wf_mix(redrawn.seed + 1);
    survey->lucky = NULL;
    wf_add_sample(survey, redrawn, WF_PURPOSE_PATHS);
  }
}

void wf_add_forced_sample(wf_survey *survey, const wf_launch *aimed) {
  add_forced(survey, wf_copy(survey->arena, aimed, sizeof *aimed), NULL);
}

// The last iteration of a long fixed loop, and what it leaves for the code after it.
static void finish_fixed_loops(wf_survey *survey, const wf_launch *main) {
  const wf_slice *slice = survey->slice;
  uint32_t *trips = WF_NEW_ARRAY(survey->arena, uint32_t, slice->facts->program->loops.count);
  wf_launch whole = *main;
  for (uint32_t id = 0; id < slice->facts->program->loops.count; ++id) {
    const wf_loop_kind *kind = &slice->loops[id];
    if (!survey->coverage.was_cut[id] || kind->open || kind->steady || kind->paired || kind->spins) continue;
    trips[id] = WF_MAX_TRIPS;
    whole.least_trips = trips;
  }
  if (whole.least_trips) wf_add_sample(survey, whole, WF_PURPOSE_PATHS);
}

void wf_repeat_loop(wf_survey *survey, const wf_launch *main, const wf_loop *loop) {
  wf_goal *goal = &survey->coverage.repeats[loop->id];
  if (goal->reached || !goal->wanted) return;
  goal->wanted = false;
  wf_launch held = *main;
  held.repeated = loop;
  if (survey->slice->facts->exits[loop->id] & WF_ON_DATA) wf_add_sample(survey, held, WF_PURPOSE_PATHS);
  bool has_back_edge = false;
  WF_EACH (latch, loop->header->predecessors)
    has_back_edge |= wf_loop_contains(loop, *latch) && survey->coverage.blocks[(*latch)->index].reached;
  if (!goal->reached && !has_back_edge)
    wf_add_survey_fault(survey, &survey->doubts, wf_terminator(loop->header),
                        "no launch was found in which this loop goes round again");
}

void wf_explore_the_rest(wf_survey *survey, const wf_launch *main) {
  if (main->skips_shared) {
    redraw_data(survey);
    add_detours(survey, main);
    return;
  }
  finish_fixed_loops(survey, main);
  unsigned reason = 0;
  if (next_unexplored(survey, 0, &reason) && reason & WF_ON_ITERATION) {
    wf_launch patient = wf_with_small_block(survey, *main);
    patient.patience = PATIENCE;
    wf_add_sample(survey, patient, WF_PURPOSE_PATHS);
  }
  add_forced(survey, main, NULL);
  const wf_op *target = next_unexplored(survey, 0, &reason);
  for (unsigned i = 0; target && i < MAX_FORCED_LAUNCHES; ++i) {
    if (reason) add_forced(survey, main, target->block);
    target = next_unexplored(survey, target->block->index + 1, &reason);
  }
  redraw_data(survey);
  add_detours(survey, main);
  target = next_unexplored(survey, 0, &reason);
  if (target)
    wf_add_survey_fault(survey, &survey->doubts, target,
                        reason ? "no launch was found that reaches this access"
                               : "no launch was found in which this access stays inside its object");
}
