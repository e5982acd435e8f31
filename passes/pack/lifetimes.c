#include "pack/lifetimes.h"

#include "pack/kills.h"
#include "support/math.h"

enum { MAX_EFFORT = 1 << 27, MAX_AGE = 16 };

wf_steps wf_steps_using(wf_usage *usage, const wf_variable *variable) {
  wf_steps steps = wf_no_steps(&usage->timeline);
  WF_EACH (use, variable->uses) steps[usage->timeline.step_of[use->op->id]] = true;
  return steps;
}

// A portion is live between a write and a read that no rewrite separates.
static void add_portion(wf_timeline *timeline, wf_variable *variable, const wf_portion *portion,
                        const bool *reads) {
  wf_steps ends = wf_no_steps(timeline);
  WF_EACH (rewrite, portion->rewrites) ends[rewrite->end] = true;
  const bool *needed = wf_flood(timeline, reads, WF_BACKWARD, ends);
  const bool *written = wf_flood(timeline, portion->writes, WF_FORWARD, NULL);
  for (uint32_t step = 0; step < timeline->steps.count; ++step)
    variable->busy[step] |= needed[step] && written[step];
  WF_EACH (rewrite, portion->rewrites)
    if (needed[rewrite->end]) memset(variable->busy + rewrite->begin, true, rewrite->end - rewrite->begin);
}

// The groups that have been committed since a copy was issued, plus one. Zero once it is complete.
static uint8_t age_after(const wf_facts *facts, const wf_op *op, const wf_use *use, uint8_t age) {
  const wf_queue queue = use->op->variant;
  if (!op || op->guard) return age;
  if (op->code == WF_OP_MBARRIER_TEST && queue == WF_QUEUE_NONE)
    return wf_sets_meet(wf_pointees(facts, op->args[WF_MBARRIER]),
                        wf_pointees(facts, use->op->args[WF_MBARRIER]))
               ? 0
               : age;
  if (op->code == WF_OP_MBARRIER_TEST) return queue == WF_QUEUE_TENSOR_MMA || age > MAX_AGE ? 0 : age;
  if (op->variant != queue || age > MAX_AGE) return age;
  if (op->code == WF_OP_SIGNAL) return MAX_AGE + 1;
  if (op->code == WF_OP_COMMIT) return (uint8_t)WF_MIN(age + 1, MAX_AGE);
  if (op->code != WF_OP_WAIT) return age;
  const wf_op *left = op->args[WF_COUNT];
  return op->flags & WF_COMMITS || (wf_is_constant(left) && left->number + 1 < age) ? 0 : age;
}

// Often only the thread that issued a bulk operation waits for it. For the others that wait takes effect
// where they meet, which a whole run of the protocol has to confirm. Nothing confirms it for cp.async.
static const wf_op **waits_at_joins(const wf_usage *usage) {
  const wf_symbolic *s = usage->symbolic;
  const wf_timeline *timeline = &usage->timeline;
  const wf_op **waits = WF_NEW_ARRAY(timeline->arena, const wf_op *, timeline->steps.count);
  WF_EACH (step, timeline->steps) {
    if (!step->op || (step->op->code != WF_OP_WAIT && step->op->code != WF_OP_MBARRIER_TEST)) continue;
    for (const wf_block *fork = step->block; (fork = wf_dominator_of(s, fork));) {
      const wf_block *join = s->joins.of[fork->index];
      if (join && join->index > step->block->index && wf_branch_splits(usage, fork, WF_WITHIN_BLOCK))
        waits[timeline->block_start[join->index]] = step->op;
    }
  }
  return waits;
}

static void add_flights(const wf_facts *facts, wf_timeline *timeline, wf_variable *variable,
                        const wf_use *kind, const wf_op **waits) {
  typedef struct flight {
    uint32_t step;
    uint8_t age;
  } flight;
  WF_VEC(flight) work = {0};
  uint32_t *ages = WF_NEW_ARRAY(timeline->arena, uint32_t, timeline->steps.count); // a bit for each
  WF_EACH (use, variable->uses)
    if (wf_is_asynchronous(use->op->code) && use->op->variant == kind->op->variant &&
        (use == kind || !use->op->args[WF_MBARRIER]))
      WF_PUSH(timeline->arena, work, (flight){timeline->step_of[use->op->id], 1});
  while (work.count) {
    const flight at = work.at[--work.count];
    if (ages[at.step] >> at.age & 1) continue;
    ages[at.step] |= 1U << at.age;
    variable->busy[at.step] = true;
    const wf_op *joined = kind->op->variant == WF_QUEUE_COPY ? NULL : waits[at.step];
    const uint8_t age = age_after(facts, joined ? joined : timeline->steps.at[at.step].op, kind, at.age);
    variable->in_flight[at.step] |= age != 0;
    for (uint32_t i = 0; age && i < wf_neighbour_count(timeline, at.step, WF_FORWARD); ++i)
      WF_PUSH(timeline->arena, work, (flight){wf_neighbour(timeline, at.step, WF_FORWARD, i), age});
  }
}

static void find_lifetime(wf_usage *usage, wf_variable *variable, const wf_op **waits) {
  wf_timeline *timeline = &usage->timeline;
  variable->busy = wf_steps_using(usage, variable);
  if (variable->pinned || usage->obstacle) {
    memset(variable->busy, true, timeline->steps.count);
    return;
  }
  wf_steps reads = wf_no_steps(timeline);
  bool flown[WF_QUEUES] = {0};
  WF_EACH (use, variable->uses) {
    reads[timeline->step_of[use->op->id]] |= use->reads;
    // Each bulk load has an mbarrier of its own.
    if (!wf_is_asynchronous(use->op->code) || (flown[use->op->variant] && !use->op->args[WF_MBARRIER]))
      continue;
    flown[use->op->variant] = true;
    if (!variable->in_flight) variable->in_flight = wf_no_steps(timeline);
    add_flights(usage->facts, timeline, variable, use, waits);
  }
  const wf_portions portions = wf_portions_of(usage, variable);
  WF_EACH (portion, portions) add_portion(timeline, variable, *portion, reads);
}

void wf_find_lifetimes(wf_usage *usage) {
  const wf_op **waits = waits_at_joins(usage);
  WF_EACH (variable, usage->variables) {
    if (usage->timeline.effort > MAX_EFFORT) usage->obstacle = "its lifetimes take too many steps to find";
    find_lifetime(usage, variable, waits);
  }
}
