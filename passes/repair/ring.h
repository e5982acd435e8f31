// What the files that restore a wait for another role's signals share.
#ifndef WF_REPAIR_RING_H
#define WF_REPAIR_RING_H

#include "analysis/rings.h"
#include "repair/planner.h"

// One of the user's operations on mbarriers that some thread can come to.
typedef struct wf_ring_use {
  wf_op *op;
  wf_ring ring;
  wf_crew crew;
  bool is_remote;
  bool guards_access; // a wait, and not one of the last, which only keep a block alive
} wf_ring_use;

typedef struct wf_protocol {
  const wf_crews *crews;
  WF_VEC(wf_ring_use) uses; // in the program's order
} wf_protocol;

static inline bool wf_is_signal(const wf_ring_use *use) {
  const wf_opcode code = use->op->code;
  return code == WF_OP_MBARRIER_ARRIVE || code == WF_OP_SIGNAL || code == WF_OP_ASYNC_COPY;
}

// ring_wait.c
// Whether a wait for another role could mend the hazard.
bool wf_may_lack_wait(const wf_hazard *hazard);

// ring_proof.c
const wf_protocol *wf_protocol_in(const wf_planner *planner, const unsigned cluster[3]);
// In the sampled cluster.
const wf_protocol *wf_read_protocol(wf_planner *planner);
// Whether the wait is in a loop that tries it until it succeeds.
bool wf_is_retried(const wf_planner *planner, const wf_op *wait);
// Whether a run reached all the kernel's handshakes, so that one can show a new wait to hang.
bool wf_is_all_rehearsed(const wf_planner *planner, const wf_protocol *protocol);
// Whether other roles may be waiting for registers that the threads at `place` have yet to give up.
bool wf_holds_up_registers(const wf_planner *planner, const wf_crews *crews, const wf_op *place);
// The nearest dominator that is in no loop which has ended by `block`, or null.
const wf_block *wf_block_before(const wf_planner *planner, const wf_block *block);
// The nearest such dominator of `block`, or itself, that runs in step with `other`; or null.
const wf_block *wf_step_with(const wf_planner *planner, const wf_protocol *protocol, const wf_block *block,
                             const wf_block *other);
// The nearest such dominator of `block`, or itself, that runs in step with a place where the ring is
// signalled.
const wf_block *wf_find_step(const wf_planner *planner, const wf_protocol *protocol, wf_ring ring,
                             const wf_block *block);
// Whether the ring gets one phase's signals, slot after slot, for each visit of a thread to one of `places`.
// That holds in blocks of `*least_threads` or more, which is zero if every block with a waiter has enough.
bool wf_ends_a_phase_for_each(const wf_planner *planner, const wf_protocol *protocol, wf_ring ring,
                              const wf_ops *places, uint32_t *least_threads);
// Whether some launch runs whole with the wait in place, and goes round the ring far enough to show a waiter
// that can be overtaken. With a `cluster`, the samples are run in that shape, and all must end.
bool wf_rehearse_wait(wf_planner *planner, const wf_repair *repair, wf_ring ring, const unsigned *cluster);

// pace.c
// Whether the waits that hold the signallers back in a run do so for all inputs, at each visit to `item`.
bool wf_keep_pace(const wf_planner *planner, const wf_protocol *protocol, const wf_crew *signallers,
                  const wf_block *item);

// proved_launch.c
// Has the repair's waits skipped in a launch that their proof does not cover. A named barrier has no `ring`.
void wf_keep_to_proved_launches(wf_planner *planner, const wf_protocol *protocol, wf_ring ring,
                                uint32_t least_threads, wf_repair *repair);

#endif
