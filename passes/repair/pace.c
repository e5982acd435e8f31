// Why signallers cannot run ahead of a new wait for inputs that no run had. A parity tells only two phases
// apart, so a waiter that is overtaken may hang:
//
//   for (i = 0; i < n; ++i) { if (careful) wait(&empty[i % 2], ~(i / 2) & 1);  fill(i % 2); }
//
// A run shows that the signallers' own waits hold them back. The facts must show that every item has those
// waits, and that no input chooses their phases.
#include "repair/ring.h"

#include "analysis/schedules.h"

// The block that runs once for each time that the operation is tried until it succeeds.
static const wf_block *home_of(const wf_planner *planner, const wf_op *wait) {
  return wf_is_retried(planner, wait) ? wf_block_before(planner, wait->block->loop->header) : wait->block;
}

// The block in step with `item` under which the operation stands, in no further loop; or null.
static const wf_block *item_of(const wf_planner *planner, const wf_protocol *protocol, const wf_op *op,
                               const wf_block *item) {
  const wf_block *home = home_of(planner, op), *step = wf_step_with(planner, protocol, home, item);
  return step && step->loop == home->loop ? step : NULL;
}

static bool is_in_every_item(const wf_planner *planner, const wf_protocol *protocol, const wf_op *op,
                             const wf_block *item) {
  const wf_block *step = item_of(planner, protocol, op, item);
  return step && (!op->guard || wf_lifelong_values(protocol->crews, op->guard)) &&
         wf_skips_only_first(protocol->crews, home_of(planner, op), step);
}

static bool is_wait_of(const wf_ring_use *use, const wf_crew *crew) {
  return use->op->code == WF_OP_MBARRIER_TEST && wf_crews_meet(&use->crew, crew);
}

// It need not block: a pipeline first tests a phase, and waits only if that fails.
static bool is_steady(const wf_planner *planner, const wf_protocol *protocol, const wf_ring_use *test,
                      const wf_block *item) {
  const wf_op *op = test->op;
  return test->ring.object && is_in_every_item(planner, protocol, op, item) &&
         (!(op->flags & WF_PARITY) || wf_is_counted_out(protocol->crews, op->args[WF_VALUE]));
}

static bool has_steady_test(const wf_planner *planner, const wf_protocol *protocol, const wf_ring_use *wait,
                            const wf_block *item) {
  WF_EACH (test, protocol->uses)
    if (is_wait_of(test, &wait->crew) && wf_rings_meet(test->ring, wait->ring) &&
        is_steady(planner, protocol, test, item))
      return true;
  return false;
}

static bool meets_at_barrier(const wf_planner *planner, const wf_protocol *protocol, const wf_crew *crew,
                             const wf_block *item) {
  for (uint32_t id = 0; id < planner->facts->count; ++id) {
    const wf_op *op = planner->program->ops.at[id];
    const bool waits =
        op->code == WF_OP_CLUSTER_WAIT || (op->code == WF_OP_BARRIER && op->variant != WF_BARRIER_ARRIVE);
    if (waits && wf_crews_meet(crew, &protocol->crews->of_blocks[op->block->index]) &&
        is_in_every_item(planner, protocol, op, item))
      return true;
  }
  return false;
}

bool wf_keep_pace(const wf_planner *planner, const wf_protocol *protocol, const wf_crew *signallers,
                  const wf_block *item) {
  bool is_held = !item->loop;
  WF_EACH (use, protocol->uses) {
    if (!is_wait_of(use, signallers) || !item->loop || !item_of(planner, protocol, use->op, item)) continue;
    if (!has_steady_test(planner, protocol, use, item)) return false;
    is_held = true;
  }
  // A run goes through all the items of a loop whose length is fixed.
  const bool is_open = planner->facts->control[item->index] & (WF_ON_INPUT | WF_ON_KNOWN);
  return is_held || !is_open || meets_at_barrier(planner, protocol, signallers, item);
}
