#include "pack/overlaps.h"

#include "sample/samples.h"

static uint32_t count_repairs(const wf_plan *plan) {
  uint32_t count = 0;
  WF_EACH (repair, plan->repairs) count += !(*repair)->withdrawn;
  return count;
}

wf_overlap_judge wf_overlap_judge_for(const wf_usage *usage, wf_plan *plan, unsigned jobs) {
  return (wf_overlap_judge){usage, jobs, plan, count_repairs(plan), plan->left.list.count};
}

// By object, or null if nothing overlaps. They last as long as the plan.
static const uint64_t *pool_offsets(const wf_overlap_judge *judge, const wf_arrangement *arrangement) {
  const wf_usage *usage = judge->usage;
  const uint32_t objects = usage->facts->program->objects.count;
  uint64_t *offsets = WF_NEW_ARRAY(judge->plan->survey->arena, uint64_t, objects);
  bool overlaps = false;
  for (uint32_t id = 0; id < objects; ++id) offsets[id] = WF_NOT_POOLED;
  for (uint32_t a = 0; a < usage->variables.count; ++a)
    for (uint32_t b = 0; b < usage->variables.count; ++b) {
      if (!wf_share_bytes(usage, arrangement, a, b)) continue;
      offsets[usage->variables.at[a].object->id] = arrangement->offsets[a];
      overlaps = true;
    }
  return overlaps ? offsets : NULL;
}

static bool is_between_variables(const wf_hazard *hazard) {
  return hazard->first.object && hazard->second.object && hazard->first.object != hazard->second.object;
}

static bool is_barrier(const wf_op *op) {
  return (op->code == WF_OP_BARRIER && op->variant != WF_BARRIER_ARRIVE) || op->code == WF_OP_CLUSTER_WAIT ||
         op->code == WF_OP_MBARRIER_TEST;
}

static bool touches(const wf_facts *facts, const wf_op *op, const wf_object *object) {
  const wf_object_set touched = op->code >= WF_OP_LOAD ? wf_objects_touched(facts, op) : (wf_object_set){0};
  return wf_set_has(&touched, object);
}

// What a thread may have passed since the last barrier. It only ever rises along a path.
typedef enum passage { NOTHING, USE, USE_THAT_INPUTS_DECIDE } passage;

// Whether inputs can lead from a use of `first` to one of `second` with no barrier between. The samples take
// every path, but not every combination of paths.
static bool has_open_path(const wf_facts *facts, const wf_object *first, const wf_object *second) {
  wf_arena arena = {0};
  uint8_t *entering = WF_NEW_ARRAY(&arena, uint8_t, facts->program->blocks.count);
  bool open = false;
  for (bool changed = true; changed && !open;) {
    changed = false;
    WF_EACH (block, facts->program->blocks) {
      passage state = entering[(*block)->index];
      WF_EACH (op, (*block)->ops) {
        const bool decided = wf_control_of(facts, *op) & WF_ON_INPUT;
        if (state && decided) state = USE_THAT_INPUTS_DECIDE;
        open |= state == USE_THAT_INPUTS_DECIDE && touches(facts, *op, second);
        if (is_barrier(*op) && !(*op)->guard) state = NOTHING;
        if (state != USE_THAT_INPUTS_DECIDE && touches(facts, *op, first))
          state = decided ? USE_THAT_INPUTS_DECIDE : USE;
      }
      WF_EACH (next, (*block)->successors) {
        changed |= state > entering[(*next)->index];
        if (state > entering[(*next)->index]) entering[(*next)->index] = (uint8_t)state;
      }
    }
  }
  wf_arena_free(&arena);
  return open;
}

wf_overlap_price wf_price_overlaps(wf_overlap_judge *judge, const wf_arrangement *arrangement) {
  wf_survey *survey = judge->plan->survey;
  const uint64_t *offsets = pool_offsets(judge, arrangement);
  if (offsets || survey->pool_offsets) {
    wf_discard_plan(judge->plan);
    judge->plan = wf_plan_repairs(survey, offsets ? WF_JOB_ALL : judge->jobs, offsets);
  }
  if (!offsets) return (wf_overlap_price){.is_safe = true, .is_free = true};

  // A race that packing causes is a miscompile, so the finished plan is run once more.
  wf_hazards left;
  if (judge->plan->gave_up || wf_recheck_kernel(survey, survey->arena, &left) != WF_RECHECK_DONE)
    return (wf_overlap_price){0};
  WF_EACH (hazard, left.list)
    if (is_between_variables(hazard))
      return (wf_overlap_price){.culprits = {hazard->first.object, hazard->second.object}};
  const wf_usage *usage = judge->usage;
  for (uint32_t a = 0; a < usage->variables.count; ++a)
    for (uint32_t b = 0; b < usage->variables.count; ++b) {
      const wf_object *first = usage->variables.at[a].object, *second = usage->variables.at[b].object;
      if (wf_share_bytes(usage, arrangement, a, b) && has_open_path(usage->facts, first, second))
        return (wf_overlap_price){.culprits = {first, second}};
    }
  const bool is_safe = judge->plan->left.list.count <= judge->own_hazards;
  return (wf_overlap_price){is_safe, .is_free = is_safe && count_repairs(judge->plan) <= judge->own_repairs};
}

void wf_pin_unchecked(wf_usage *usage, const wf_plan *plan) {
  if (plan->survey->failed || plan->gave_up) usage->obstacle = "its synchronisation could not be checked";
  WF_EACH (variable, usage->variables) {
    if (!variable->pinned && wf_set_has(&plan->survey->unchecked, variable->object))
      variable->pinned = "could not be checked";
    WF_EACH (hazard, plan->left.list)
      if (hazard->first.object == variable->object && !(hazard->traits & WF_TRAIT_SELF))
        variable->pinned = "has a race";
  }
}

static bool is_seen(const wf_survey *survey, const wf_variable *variable) {
  if (!survey->samples.count || survey->doubts.count || survey->shape_is_narrowed) return false;
  if (!wf_set_has(&survey->slice->checked, variable->object)) return false;
  WF_EACH (use, variable->uses)
    if (!survey->coverage.accessed[use->op->id]) return false;
  return true;
}

static bool is_asynchronous(const wf_variable *variable) {
  WF_EACH (use, variable->uses)
    if (wf_is_asynchronous(use->op->code)) return true;
  return false;
}

// A barrier neither completes an asynchronous access nor crosses proxies.
void wf_separate_unseen(const wf_usage *usage, const wf_survey *survey, const wf_conflicts *conflicts) {
  const wf_variable *variables = usage->variables.at;
  const size_t count = usage->variables.count;
  for (size_t a = 0; a < count; ++a) {
    if (is_seen(survey, &variables[a])) continue;
    const bool needs_more = is_asynchronous(&variables[a]);
    for (size_t b = 0; b < count; ++b)
      if (a != b && (conflicts->unordered[(a * count) + b] || needs_more || is_asynchronous(&variables[b])))
        wf_keep_apart(usage, conflicts, a, b);
  }
}
