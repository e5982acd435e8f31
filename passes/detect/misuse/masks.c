// The mask of a shuffle, a vote or a warp barrier must name exactly the lanes that run it, apart from those
// that have exited:
//
//   v = __shfl_down_sync(0xffff, v, 1);             lanes 16 to 31 run it too
//   if (lane < 16) v = __shfl_sync(~0u, v, 0);      and here they wait at the next barrier instead
#include "detect/misuse/audit.h"

static const char *kind_of(const wf_op *op) {
  if (op->code == WF_OP_WARP_BARRIER) return "warp barrier";
  return op->code == WF_OP_SHUFFLE ? "shuffle" : op->code == WF_OP_REDUCE ? "reduction" : "vote";
}

static uint32_t mask_of(const wf_machine *m, const wf_op *op, uint32_t thread) {
  return (uint32_t)wf_get(m, op->args[WF_MASK], thread);
}

bool wf_may_meet_other_arm(const wf_facts *facts, const wf_op *op) {
  WF_EACH (branch, wf_flow_of(&facts->flow, op->block)->controllers) {
    const wf_flow_node *node = wf_flow_of(&facts->flow, *branch);
    if (node->left || !(wf_depends(facts, wf_terminator(*branch)) & WF_ON_THREAD)) continue;
    WF_EACH (arm, (*branch)->successors) {
      if (wf_dominates(&facts->flow, *arm, op->block) || (*arm)->predecessors.count != 1) continue;
      WF_EACH (block, node->region)
        WF_EACH (other, (*block)->ops)
          if ((*other)->code == op->code && (*other)->variant == op->variant &&
              wf_dominates(&facts->flow, *arm, *block))
            return true;
    }
  }
  return false;
}

// One test of data may have a say, since the source provides for both of its outcomes.
static bool is_settled(const wf_audit *self, const wf_machine *m, const wf_op *op, const char **condition) {
  wf_doubt doubt = wf_both_doubts(wf_doubt_of_running(self->certainty, op),
                                  wf_doubt_of(self->certainty, op, op->args[WF_MASK]));
  // If the test decides only who runs it, the data may be alike across the warp.
  bool is_chosen = wf_doubt_of(self->certainty, op, op->args[WF_MASK]).kinds & WF_DOUBT_CHOICE;
  *condition = is_chosen ? "for some contents of the input, " : "";
  if (is_chosen) doubt.kinds &= ~WF_DOUBT_CHOICE;
  return op->args[WF_MASK] && self->certainty->knows_block && wf_is_sure(self, m, doubt);
}

// Lanes meet only if they give one mask.
static void compare_masks(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads,
                          const char *condition) {
  for (uint32_t first = 0, i = 0; i < threads.count; ++i) {
    uint32_t thread = threads.at[i], mask = mask_of(m, op, thread);
    if (threads.at[first] / WF_WARP_SIZE != thread / WF_WARP_SIZE) first = i;
    for (uint32_t k = first; k < i; ++k) {
      uint32_t other = mask_of(m, op, threads.at[k]);
      if (other == mask || !(other & mask)) continue;
      wf_misuse misuse = {.rule = WF_RULE_WARP_MASK, .op = op, .thread = wf_audited_thread(self, thread)};
      wf_add_misuse(self, misuse, "%s%s gives this %s the mask 0x%08x and %s gives it 0x%08x, which overlap",
                    condition, misuse.thread, kind_of(op), mask, wf_audited_thread(self, threads.at[k]),
                    other);
      return;
    }
  }
}

void wf_check_mask(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads) {
  const char *condition = NULL;
  if (!is_settled(self, m, op, &condition)) return;
  WF_EACH_THREAD (thread, threads) {
    uint32_t mask = mask_of(m, op, thread);
    if (mask >> thread % WF_WARP_SIZE & 1) continue;
    wf_misuse misuse = {.rule = WF_RULE_WARP_MASK, .op = op, .thread = wf_audited_thread(self, thread)};
    wf_add_misuse(self, misuse, "%s%s runs this %s, but its lane is not in the mask 0x%08x", condition,
                  misuse.thread, kind_of(op), mask);
    return;
  }
  if (m->registers[op->args[WF_MASK]->id].varies) compare_masks(self, m, op, threads, condition);
}

// Lanes may meet from two instructions of one kind, but not from a block barrier, which waits for whole
// warps.
static bool excludes(const wf_op *elsewhere, const wf_op *op) {
  if (elsewhere->code == WF_OP_BARRIER) return true;
  return (wf_is_exchange(elsewhere->code) || elsewhere->code == WF_OP_WARP_BARRIER) &&
         elsewhere->code != op->code;
}

static void check_pair(wf_audit *self, const wf_machine *m, const wf_group *group, const wf_group *others,
                       const char *condition) {
  const wf_op *op = group->block->ops.at[group->index], *elsewhere = others->block->ops.at[others->index];
  if (!excludes(elsewhere, op)) return;
  uint32_t next = 0;
  WF_EACH_THREAD (thread, group->threads) {
    uint32_t warp = thread / WF_WARP_SIZE, mask = mask_of(m, op, thread);
    while (next < others->threads.count && others->threads.at[next] / WF_WARP_SIZE < warp) ++next;
    for (uint32_t i = next; i < others->threads.count && others->threads.at[i] / WF_WARP_SIZE == warp; ++i) {
      uint32_t absent = others->threads.at[i];
      bool waits_back =
          !elsewhere->args[WF_MASK] || mask_of(m, elsewhere, absent) >> thread % WF_WARP_SIZE & 1;
      if (!(mask >> absent % WF_WARP_SIZE & 1) || !waits_back) continue;
      wf_misuse misuse = {.rule = WF_RULE_WARP_MASK,
                          .op = op,
                          .other = elsewhere,
                          .thread = wf_audited_thread(self, thread),
                          .other_thread = wf_audited_thread(self, absent)};
      wf_add_misuse(self, misuse, "%sthe mask 0x%08x of this %s names %s, which skips it and waits",
                    condition, mask, kind_of(op), misuse.other_thread);
      return;
    }
  }
}

void wf_check_absent_lanes(wf_audit *self, const wf_scheduler *scheduler) {
  wf_machine m = scheduler->m;
  WF_EACH (group, scheduler->groups) {
    const wf_op *op = group->block->ops.at[group->index];
    const char *condition = NULL;
    m.moment = (wf_moment){op, group->iteration};
    if ((!wf_is_exchange(op->code) && op->code != WF_OP_WARP_BARRIER) ||
        !is_settled(self, &m, op, &condition))
      continue;
    WF_EACH (others, scheduler->groups) check_pair(self, &m, group, others, condition);
    return; // a later group may only be waiting for this one
  }
}
