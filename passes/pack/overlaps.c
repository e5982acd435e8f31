#include "pack/overlaps.h"

#include "pack/separation.h"
#include "sample/aim.h"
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

static bool is_asynchronous(const wf_variable *variable) {
  WF_EACH (use, variable->uses)
    if (wf_is_asynchronous(use->op->code)) return true;
  return false;
}

static bool moves_asynchronous(const wf_usage *usage, const uint64_t *offsets) {
  WF_EACH (variable, usage->variables)
    if (offsets[variable->object->id] != WF_NOT_POOLED && is_asynchronous(variable)) return true;
  return false;
}

static void replan(wf_overlap_judge *judge, const uint64_t *offsets) {
  wf_survey *survey = judge->plan->survey;
  if (!offsets && !survey->pool_offsets) return;
  wf_discard_plan(judge->plan);
  survey->pool_offsets = NULL;
  wf_complete_survey(survey);
  const bool is_proved = judge->plan->is_proved;
  judge->plan = wf_plan_repairs(survey, offsets ? WF_JOB_ALL : judge->jobs, offsets);
  judge->plan->is_proved = is_proved && (survey->is_proved || wf_take_aim(survey, 0).is_proved);
}

// The samples say where barriers should go, and they can veto an overlap. They never permit one.
static bool mend_overlaps(wf_overlap_judge *judge, const uint64_t *offsets, wf_overlap_price *price) {
  replan(judge, offsets);
  wf_survey *survey = judge->plan->survey;
  wf_hazards left;
  if (judge->plan->gave_up || wf_recheck_kernel(survey, survey->arena, &left) != WF_RECHECK_DONE)
    return false;
  WF_EACH (hazard, left.list) {
    if (!is_between_variables(hazard)) continue;
    *price = (wf_overlap_price){.culprits = {hazard->first.object, hazard->second.object}};
    return false;
  }
  return judge->plan->left.list.count <= judge->own_hazards;
}

wf_overlap_price wf_price_overlaps(wf_overlap_judge *judge, const wf_arrangement *arrangement, bool may_add) {
  const uint64_t *offsets = pool_offsets(judge, arrangement);
  const wf_overlap_price free = {.is_safe = true, .is_free = true};
  replan(judge, NULL);
  if (!offsets) return free;

  wf_overlap_price price = {0};
  const bool is_separated = wf_prove_separation(judge->usage, offsets, price.culprits);
  if (is_separated && !moves_asynchronous(judge->usage, offsets)) return free;
  if ((!is_separated && !may_add) || !mend_overlaps(judge, offsets, &price)) return price;
  price.is_safe = wf_prove_separation(judge->usage, offsets, price.culprits);
  price.is_free = price.is_safe && count_repairs(judge->plan) <= judge->own_repairs;
  return price;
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

// Which wait ends a copy is a matter of the kernel's protocol, which only a whole run of it shows.
static bool is_rehearsed(const wf_survey *survey, const wf_variable *variable) {
  WF_EACH (use, variable->uses)
    if (wf_is_asynchronous(use->op->code) && use->op->variant != WF_QUEUE_COPY &&
        !wf_is_rehearsed(survey, use->op))
      return false;
  return true;
}

void wf_separate_unrehearsed(const wf_usage *usage, const wf_survey *survey, const wf_conflicts *conflicts) {
  for (size_t a = 0; a < usage->variables.count; ++a)
    if (!is_rehearsed(survey, &usage->variables.at[a]))
      for (size_t b = 0; b < usage->variables.count; ++b) wf_keep_apart(usage, conflicts, a, b);
}
