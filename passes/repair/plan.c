// Mends hazards in rounds. After each round the launches are run again with the repairs in place: that
// shows hazards that others hid, repairs that did not help, and any that would hang.
#include "ir/verifier.h"
#include "repair/planner.h"

#include "sample/aim.h"
#include "sample/samples.h"
#include "support/math.h"

#include <assert.h>

enum { MAX_ATTEMPTS = 6, MAX_SPARE_TRIALS = 16, MAX_SPARE_STEPS = 100000000, MAX_PLANS = 4 };

wf_job wf_job_of(const wf_hazard *hazard) {
  if (hazard->first.object->space == WF_SPACE_TENSOR) return WF_JOB_TMEM;
  if (hazard->lack >= WF_LACK_WAIT && hazard->lack <= WF_LACK_FENCE_AFTER) return WF_JOB_FENCES;
  return hazard->scope == WF_SCOPE_CLUSTER ? WF_JOB_CLUSTER : WF_JOB_BARRIERS;
}

// Barriers come first, since a wait belongs before the barrier, and a fence after the wait.
typedef enum stage { STAGE_BARRIERS, STAGE_LIVENESS, STAGE_WAITS, STAGE_FENCES, STAGE_NEVER } stage;

static stage stage_of(const wf_hazard *hazard) {
  if (hazard->traits & WF_TRAIT_SELF || hazard->scope == WF_SCOPE_GRID) return STAGE_NEVER;
  // The caller keeps global accesses apart, so a guess at its launch is no reason for an edit.
  const wf_object *object = hazard->first.object;
  if (hazard->traits & WF_TRAIT_GUESSED && object->space == WF_SPACE_GLOBAL && !object->scratch)
    return STAGE_NEVER;
  switch (hazard->lack) {
  case WF_LACK_EDGE: return STAGE_BARRIERS;
  case WF_LACK_START:
  case WF_LACK_EXIT: return STAGE_LIVENESS;
  case WF_LACK_WAIT: return STAGE_WAITS;
  case WF_LACK_SIGNAL: return hazard->queue == WF_QUEUE_NONE ? STAGE_WAITS : STAGE_NEVER;
  default: return STAGE_FENCES;
  }
}

static uint32_t common_depth(const wf_hazard *hazard) {
  const wf_loop *loop = hazard->carrier ? hazard->carrier : hazard->until->block->loop;
  while (!wf_loop_contains(loop, hazard->from->block)) loop = loop->parent;
  return wf_loop_depth(loop);
}

// Those with the least choice go first. Among the rest, taking the earliest end first needs the fewest
// barriers.
static int compare_hazards(const void *left, const void *right) {
  const wf_hazard *a = *(const wf_hazard *const *)left, *b = *(const wf_hazard *const *)right;
  if (a->scope != b->scope) return WF_COMPARE(b->scope, a->scope);
  if (common_depth(a) != common_depth(b)) return WF_COMPARE(common_depth(b), common_depth(a));
  if (!a->carrier != !b->carrier) return a->carrier ? 1 : -1;
  if (a->until->order != b->until->order) return WF_COMPARE(a->until->order, b->until->order);
  if (a->from->order != b->from->order) return WF_COMPARE(b->from->order, a->from->order);
  return WF_COMPARE(a, b);
}

typedef struct campaign {
  wf_planner planner;
  unsigned jobs;
  wf_map attempts;  // by pair of accesses
  wf_ops unknowns;  // calls that may hold a barrier
  wf_hazards found; // by the latest check that ended well
  bool is_partial;  // that check left out the samples that only follow
  bool hears_all;   // no check may do that
  bool changed;
} campaign;

static bool may_be_ordered_elsewhere(const campaign *self, const wf_hazard *hazard) {
  WF_EACH (call, self->unknowns) {
    bool after = (*call)->order > hazard->from->order, before = (*call)->order < hazard->until->order;
    if (hazard->carrier ? wf_loop_contains(hazard->carrier, (*call)->block) && (after || before)
                        : after && before)
      return true;
  }
  return false;
}

// Keeps the hazards that this run is to mend or report.
static void take_stock(campaign *self, const wf_hazards *found) {
  wf_plan *plan = self->planner.plan;
  plan->left = (wf_hazards){0};
  WF_EACH (hazard, found->list)
    if (wf_job_of(hazard) & self->jobs && !may_be_ordered_elsewhere(self, hazard)) {
      wf_add_hazard(self->planner.arena, &plan->left, hazard);
      wf_add_hazard(self->planner.arena, &plan->seen, hazard);
    }
}

static wf_recheck recheck_within(campaign *self, const wf_pairs *known) {
  wf_hazards found;
  wf_recheck result = wf_recheck_within(self->planner.plan->survey, self->planner.arena, known, &found);
  if (result == WF_RECHECK_DONE) take_stock(self, &found);
  self->planner.plan->gave_up |= result == WF_RECHECK_LIMIT;
  return result;
}

static wf_recheck recheck(campaign *self) {
  if (self->hears_all) return recheck_within(self, NULL);
  wf_hazards found;
  bool is_partial = false;
  wf_recheck result =
      wf_recheck_leaders(self->planner.plan->survey, self->planner.arena, &found, &is_partial);
  self->planner.plan->gave_up |= result == WF_RECHECK_LIMIT;
  if (result != WF_RECHECK_DONE) return result;
  self->found = found;
  self->is_partial = is_partial;
  take_stock(self, &found);
  return result;
}

static wf_repair *find_barrier(const wf_planner *planner, const wf_hazard *hazard, uint32_t first,
                               const wf_repair *except) {
  for (uint32_t i = planner->plan->repairs.count; i-- > first;) {
    wf_repair *repair = planner->plan->repairs.at[i];
    if (repair != except && wf_barrier_mends(planner, repair, hazard)) return repair;
  }
  return NULL;
}

// What a split does for the hazards that reach into its branch shows only when it is run.
static bool awaits_split(const wf_planner *planner, const wf_hazard *hazard) {
  const wf_loop *carrier = hazard->carrier;
  uint32_t first =
      carrier ? carrier->header->index : WF_MIN(hazard->from->block->index, hazard->until->block->index);
  uint32_t last =
      carrier ? carrier->last->index : WF_MAX(hazard->from->block->index, hazard->until->block->index);
  for (uint32_t i = planner->round_start; i < planner->plan->repairs.count; ++i) {
    const wf_repair *repair = planner->plan->repairs.at[i];
    if (!repair->splits) continue;
    const wf_block *divider = wf_divider_of(planner->terrain.all, repair->place->block, WF_LEVEL_BLOCK);
    const wf_block *meeting = divider ? wf_flow_of(&planner->facts->flow, divider)->post_dominator : NULL;
    if (!meeting || divider->loop || repair->remedy == WF_REMEDY_CLUSTER_BARRIER) return true;
    if (last > divider->index && first < meeting->index) return true;
  }
  return false;
}

static bool is_exhausted(const campaign *self, const wf_hazard *hazard) {
  return wf_map_get(&self->attempts, wf_hazard_pair(hazard)) >= MAX_ATTEMPTS;
}

static void mend(campaign *self, const wf_hazard *hazard, stage now) {
  wf_planner *planner = &self->planner;
  wf_repair *repair =
      now <= STAGE_LIVENESS ? find_barrier(planner, hazard, planner->round_start, NULL) : NULL;
  if (!repair) {
    if (awaits_split(planner, hazard) || is_exhausted(self, hazard)) return;
    repair = now <= STAGE_LIVENESS ? wf_place_barrier(planner, hazard, &planner->plan->left)
                                   : wf_place_wait_or_fence(planner, hazard);
    if (!repair) return;
    ++*wf_map_slot(planner->arena, &self->attempts, wf_hazard_pair(hazard));
  }
  WF_PUSH(planner->arena, repair->mends, *hazard);
  self->changed = true;
  // The tcgen05 fences that experts leave out are added once tensor memory needs any repair.
  if (wf_job_of(hazard) == WF_JOB_TMEM) planner->plan->survey->rules.strict_tensor = true;
}

// Rises with the time from a hazard's start to its end. Never zero.
static uint64_t lateness(const wf_hazard *hazard) {
  uint64_t turn = hazard->carrier ? UINT16_MAX - wf_loop_depth(hazard->carrier) : 1;
  return turn << 32 | hazard->until->order;
}

static uint64_t *soonest_for(wf_arena *arena, wf_map *soonest, const wf_hazard *hazard) {
  return wf_map_slot(arena, soonest, (uint64_t)hazard->first.op->id << 8 | hazard->lack);
}

// An access's first hand-over is the one that needs its wait or fence; the later ones then have it.
static void mend_stage(campaign *self, stage now) {
  wf_arena arena = {0};
  WF_VEC(const wf_hazard *) queue = {0};
  wf_map soonest = {0};
  WF_EACH (hazard, self->planner.plan->left.list) {
    if (stage_of(hazard) != now) continue;
    WF_PUSH(&arena, queue, hazard);
    if (now < STAGE_WAITS || hazard->lack == WF_LACK_FENCE_AFTER || is_exhausted(self, hazard)) continue;
    uint64_t *known = soonest_for(&arena, &soonest, hazard);
    if (!*known || lateness(hazard) < *known) *known = lateness(hazard);
  }
  WF_SORT(queue, compare_hazards);
  WF_EACH (hazard, queue) {
    uint64_t first = now >= STAGE_WAITS ? *soonest_for(&arena, &soonest, *hazard) : 0;
    if (!first || first == lateness(*hazard)) mend(self, *hazard, now);
  }
  wf_arena_free(&arena);
}

// Drops each new barrier whose hazards the others cover.
static void drop_redundant(wf_planner *planner, uint32_t first) {
  for (uint32_t i = first; i < planner->plan->repairs.count; ++i) {
    wf_repair *repair = planner->plan->repairs.at[i];
    bool needed = repair->withdrawn || repair->splits || repair->remedy < WF_REMEDY_WARP_BARRIER;
    for (uint32_t k = 0; !needed && k < repair->mends.count; ++k)
      needed = !find_barrier(planner, &repair->mends.at[k], first, repair);
    if (needed) continue;
    WF_EACH (hazard, repair->mends) {
      wf_repair *heir = find_barrier(planner, hazard, first, repair);
      WF_PUSH(planner->arena, heir->mends, *hazard);
    }
    wf_withdraw(planner->program, repair);
  }
}

// Puts the round's repairs back one by one, and leaves out those that hang.
static void drop_hanging(campaign *self) {
  wf_planner *planner = &self->planner;
  WF_VEC(wf_repair *) suspects = {0};
  for (uint32_t i = planner->round_start; i < planner->plan->repairs.count; ++i) {
    if (!planner->plan->repairs.at[i]->withdrawn)
      WF_PUSH(planner->arena, suspects, planner->plan->repairs.at[i]);
    wf_withdraw(planner->program, planner->plan->repairs.at[i]);
  }
  for (uint32_t i = 0; suspects.count > 1 && i < suspects.count && !planner->plan->gave_up; ++i) {
    wf_restore(planner->program, suspects.at[i]);
    if (recheck(self) != WF_RECHECK_DONE) wf_withdraw(planner->program, suspects.at[i]);
  }
}

static bool run_round(campaign *self) {
  wf_planner *planner = &self->planner;
  if (!planner->plan->left.list.count || !wf_survey_terrain(planner, &planner->plan->seen)) return false;
  planner->round_start = planner->plan->repairs.count;
  *planner->warp_proofs = (wf_map){0};
  // A role that runs ahead of its ring shows many hazards that are only consequences, so its wait comes
  // first.
  self->changed = wf_await_rings(planner, WF_RING_ORPHANS) || wf_await_arrivals(planner) ||
                  wf_await_rings(planner, WF_RING_NAMED);
  for (stage now = 0; now < STAGE_NEVER && !self->changed; ++now) mend_stage(self, now);
  if (!self->changed) return false;
  drop_redundant(planner, planner->round_start);
  if (recheck(self) == WF_RECHECK_HANGS) drop_hanging(self);
  if (!planner->plan->gave_up && wf_drop_wrong_ring_waits(planner) && recheck(self) == WF_RECHECK_HANGS)
    drop_hanging(self);
  return !planner->plan->gave_up;
}

// Once the rounds can do no more, the other samples have their say. Returns whether it is worth going on.
static bool hear_followers(campaign *self) {
  wf_planner *planner = &self->planner;
  if (!self->is_partial || planner->plan->gave_up) return false;
  self->is_partial = false;
  const uint32_t changes = self->found.changes;
  const wf_recheck result = wf_recheck_followers(planner->plan->survey, planner->arena, &self->found);
  planner->plan->gave_up = result == WF_RECHECK_LIMIT;
  if (result != WF_RECHECK_HANGS) {
    take_stock(self, &self->found);
    return !planner->plan->gave_up && self->found.changes != changes;
  }
  // They ended in each round's cheaper run, so any round's repair may be to blame.
  self->hears_all = true;
  planner->round_start = 0;
  drop_hanging(self);
  recheck(self);
  return !planner->plan->gave_up;
}

static bool helped(const wf_repair *repair, const wf_pairs *left) {
  WF_EACH (hazard, repair->mends)
    if (!wf_has_pair(left, hazard)) return true;
  return false;
}

// Runs the program as it now is, and keeps the change only if no new pair of accesses is left unordered.
static bool is_no_worse(campaign *self) {
  wf_plan *plan = self->planner.plan;
  wf_hazards before = plan->left;
  const wf_pairs known = wf_pairs_of(self->planner.arena, &before);
  const bool keeps_all = self->jobs == WF_JOB_ALL && !self->unknowns.count;
  bool good = recheck_within(self, keeps_all ? &known : NULL) == WF_RECHECK_DONE &&
              wf_has_all_pairs(&known, &plan->left);
  if (!good) plan->left = before;
  return good;
}

// The first barrier of a drained branch holds the drain, which the later ones use too.
static bool is_relied_on(const wf_plan *plan, const wf_repair *repair) {
  WF_EACH (other, plan->repairs)
    if ((*other)->drains && !(*other)->withdrawn && (*other)->ops.count == 1)
      return repair->drains && repair->ops.count > 1;
  return false;
}

// A buffer is read before it is refilled, so the wait that the read was given usually serves the refill too.
static bool only_guards_refills(const wf_plan *plan, const wf_repair *repair) {
  if (repair->remedy != WF_REMEDY_WAIT || wf_is_ring_wait(repair)) return false;
  WF_EACH (hazard, repair->mends)
    if (!hazard->second.op || hazard->second.op->code != WF_OP_ASYNC_COPY) return false;
  WF_EACH (other, plan->repairs)
    if (*other != repair && !(*other)->withdrawn && (*other)->remedy == WF_REMEDY_WAIT) return true;
  return false;
}

// A later wait on a ring was needed because this one did not do all that it was meant to.
static bool is_superseded(const wf_plan *plan, const wf_repair *repair) {
  if (!wf_is_ring_wait(repair)) return false;
  const wf_unawaited *own = &repair->mends.at->unawaited;
  for (uint32_t i = plan->repairs.count; plan->repairs.at[--i] != repair;) {
    const wf_repair *later = plan->repairs.at[i];
    if (!later->withdrawn && wf_is_ring_wait(later) && later->mends.at->unawaited.signal == own->signal)
      return true;
  }
  return false;
}

// Tries without each repair whose hazard stayed, or needed another attempt.
static void drop_useless(campaign *self) {
  wf_planner *planner = &self->planner;
  const wf_pairs left = wf_pairs_of(planner->arena, &planner->plan->left);
  unsigned spare_trials = 0;
  WF_EACH (entry, planner->plan->repairs) {
    wf_repair *repair = *entry;
    if (repair->withdrawn || planner->plan->gave_up) continue;
    bool doubled = only_guards_refills(planner->plan, repair) || is_superseded(planner->plan, repair);
    if (repair->remedy < WF_REMEDY_WARP_BARRIER && !doubled) continue;
    bool retried = doubled || wf_map_get(&self->attempts, wf_hazard_pair(repair->mends.at)) > 1;
    bool may_be_spare =
        repair->splits && spare_trials++ < MAX_SPARE_TRIALS && planner->plan->survey->steps < MAX_SPARE_STEPS;
    if ((helped(repair, &left) && !retried && !may_be_spare) || is_relied_on(planner->plan, repair)) continue;
    wf_withdraw(planner->program, repair);
    if (!is_no_worse(self)) wf_restore(planner->program, repair);
  }
}

static void hoist_arrivals(campaign *self) {
  WF_EACH (entry, self->planner.plan->repairs) {
    wf_repair *repair = *entry;
    if (repair->withdrawn || repair->remedy != WF_REMEDY_CLUSTER_BARRIER) continue;
    if (!wf_hoist_arrival(&self->planner, repair) || is_no_worse(self)) continue;
    wf_remove_op(repair->ops.at[0]);
    wf_insert_op(self->planner.program, repair->ops.at[0], repair->ops.at[1]);
  }
}

static void withdraw_all(wf_plan *plan) {
  WF_EACH (repair, plan->repairs) wf_withdraw(plan->survey->slice->facts->program, *repair);
  plan->survey->rules.strict_tensor = plan->survey->rules.strict;
}

// Samples are chosen with tables that are sized for the program as written, so nothing of a repair may stay.
void wf_discard_plan(wf_plan *plan) {
  const wf_facts *facts = plan->survey->slice->facts;
  wf_ops *ops = &facts->program->ops;
  withdraw_all(plan);
  for (; ops->count > facts->count; --ops->count)
    if (WF_LAST(*ops)->block) wf_remove_op(WF_LAST(*ops));
  plan->repairs.count = 0;
  assert(!wf_verify_program(facts->program));
}

static wf_plan *plan_once(wf_survey *survey, unsigned jobs, const wf_distrust *distrust) {
  wf_plan *plan = WF_NEW(survey->arena, wf_plan);
  plan->survey = survey;
  const wf_facts *facts = survey->slice->facts;
  campaign self = {.planner = {survey->arena, plan, facts->program, facts, survey->slice,
                               .distrust = *distrust, .warp_proofs = WF_NEW(survey->arena, wf_map)},
                   .jobs = jobs};
  WF_EACH (op, facts->program->ops)
    if ((*op)->flags & WF_MAY_SYNCHRONISE) WF_PUSH(survey->arena, self.unknowns, *op);
  take_stock(&self, &survey->hazards);
  if (survey->pool_offsets && survey->samples.count) recheck(&self);
  // Each round uses up an attempt at some hazard, and the step limit bounds them all.
  while (run_round(&self) || hear_followers(&self)) {
  }
  drop_useless(&self);
  hoist_arrivals(&self);
  if (jobs & WF_JOB_FENCES && !plan->gave_up && !survey->failed) wf_mend_block_handovers(&self.planner);
  assert(!wf_verify_program(facts->program));
  if (plan->gave_up) {
    withdraw_all(plan);
    plan->left = plan->seen;
  }
  // What no repair addresses is not looked for again.
  WF_EACH (hazard, plan->seen.list)
    if (stage_of(hazard) == STAGE_NEVER && hazard->lack != WF_LACK_SIGNAL)
      wf_add_hazard(survey->arena, &plan->left, hazard);
  return plan;
}

// Returns whether the distrust grew.
static bool distrust_race(const wf_slice *slice, const wf_hazard *hazard, wf_distrust *distrust) {
  const wf_object *object = hazard->first.object;
  if (hazard->traits & WF_TRAIT_SELF ||
      (object->space != WF_SPACE_GLOBAL && !wf_set_has(&slice->tracked, object)))
    return false;
  const wf_distrust before = *distrust;
  const wf_op *sides[] = {hazard->first.op, hazard->second.op};
  const wf_flow *flow = &slice->facts->flow;
  wf_set_add(&distrust->racy, object);
  for (unsigned i = 0; i < 2; ++i) {
    const wf_block *block = sides[i] ? sides[i]->block : slice->facts->program->blocks.at[0];
    if (!distrust->first_race) distrust->first_race = block;
    while (!wf_dominates(flow, distrust->first_race, block))
      distrust->first_race = wf_flow_of(flow, distrust->first_race)->dominator;
  }
  return !wf_set_has(&before.racy, object) || before.first_race != distrust->first_race;
}

// A loaded value is the same in all threads only if its object ends up free of races. If one does not, and
// there are repairs, they are chosen again without trusting it.
wf_plan *wf_plan_repairs(wf_survey *survey, unsigned jobs, const uint64_t *pool_offsets) {
  survey->pool_offsets = pool_offsets;
  wf_distrust distrust = {0};
  for (;;) {
    wf_plan *plan = plan_once(survey, jobs, &distrust);
    bool grew = false;
    WF_EACH (hazard, plan->left.list) grew |= distrust_race(survey->slice, hazard, &distrust);
    if (!plan->repairs.count || plan->gave_up || !grew) return plan;
    wf_discard_plan(plan);
  }
}

// One hazard can hide another's inputs from the search, so the repaired program is aimed at in its turn.
wf_plan *wf_plan_and_prove(wf_survey *survey, unsigned jobs) {
  for (unsigned tries = 1;; ++tries) {
    wf_plan *plan = wf_plan_repairs(survey, jobs, NULL);
    plan->is_proved = survey->is_proved;
    if (!plan->repairs.count || plan->gave_up || survey->is_proved) return plan;
    const wf_aim aim = wf_take_aim(survey, 0);
    plan->is_proved = aim.is_proved;
    WF_VEC(wf_launch) telling = {0};
    WF_EACH (launch, aim.launches)
      if (tries < MAX_PLANS && wf_shows_new_hazard(survey, *launch, &plan->left))
        WF_PUSH(survey->arena, telling, *launch);
    if (!telling.count) return plan;
    wf_discard_plan(plan);
    WF_EACH (launch, telling) wf_add_sample(survey, *launch, WF_PURPOSE_PATHS);
    wf_test_guesses(survey);
  }
}
