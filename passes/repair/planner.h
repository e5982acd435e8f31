// The state shared by the files that choose repairs.
#ifndef WF_REPAIR_PLANNER_H
#define WF_REPAIR_PLANNER_H

#include "analysis/thread_values.h"
#include "repair/plan.h"

// What is proven about places. It is worked out again when the hazards change.
typedef struct wf_terrain {
  wf_flow flow;              // without the paths on which a thread only goes on to exit
  const wf_uniformity *live; // over that flow: exited threads are not waited for
  const wf_uniformity *all;  // over the whole flow
  bool *skips_block_barrier; // by block: a thread can get here by going round a block barrier
  bool *skips_cluster_barrier;
  bool *holds_up_signal; // by op id: it lies between a wait and a signal that no sample runs together
  bool *holds_up_peer;   // the same for a wait of the cluster, which no barrier of the block excuses
  wf_handshakes between_blocks;
  bool *cluster_pending; // by op id: a thread may have arrived and not yet waited
} wf_terrain;

typedef struct wf_planner {
  wf_arena *arena;
  wf_plan *plan;
  wf_program *program;
  const wf_facts *facts;
  const wf_slice *slice;
  wf_terrain terrain;
  wf_distrust distrust; // of the objects whose hazards stay
  wf_map tried;         // places and remedies
  wf_map tried_rings;   // rings and the places of their waits
  uint32_t round_start; // the first repair that has not been checked yet
  struct wf_barrier_ids *ids;
  const struct wf_protocol *protocol;
  wf_map *warp_proofs; // by object, for this round
} wf_planner;

// deadlock_safety.c
// Returns false if the control flow is too large.
bool wf_survey_terrain(wf_planner *planner, const wf_hazards *hazards);
// Whether a barrier for the whole block or cluster can stand here without holding up a signal or pairing
// with the wrong barrier. Uniformity is a separate question.
bool wf_is_safe_to_wait(const wf_planner *planner, const wf_op *place, wf_remedy remedy);

// Whether no sample runs this wait for other threads, so that none would show a barrier hang on it.
bool wf_is_unchecked_wait(const wf_planner *planner, const wf_op *op);

// warps.c
// Whether the hazard's two threads share a warp in every launch.
bool wf_stays_in_warp(const wf_planner *planner, const wf_hazard *hazard);

// places.c
// Whether every path from the hazard's start to its end passes just before `place`.
bool wf_covers(const wf_planner *planner, const wf_hazard *hazard, const wf_op *place);
// The last covering place of each block that has one, the latest first.
wf_ops wf_places_for(wf_arena *arena, const wf_planner *planner, const wf_hazard *hazard);
// Whether the two ends are in arms of a branch that no thread takes both of.
bool wf_in_opposite_arms(const wf_planner *planner, const wf_hazard *hazard);
// The nearest place at or before `op` in its block, or null.
const wf_op *wf_place_at(const wf_op *op);

// insertion.c
wf_op *wf_draft_op(wf_planner *planner, wf_opcode code, unsigned variant, uint32_t flags);
wf_op *wf_draft_constant(wf_planner *planner, uint64_t value);
wf_op *wf_draft_special(wf_planner *planner, wf_special special);
wf_op *wf_draft_binary(wf_planner *planner, wf_opcode code, wf_op *a, wf_op *b);
wf_op *wf_draft_immediate(wf_planner *planner, wf_opcode code, wf_op *a, uint64_t b);
wf_repair *wf_begin_repair(wf_planner *planner, wf_remedy remedy, const wf_op *place);
void wf_add_to_repair(wf_planner *planner, wf_repair *repair, wf_op *op, const wf_op *before);
void wf_withdraw(wf_program *program, wf_repair *repair);
// Puts a withdrawn repair back.
void wf_restore(wf_program *program, wf_repair *repair);
bool wf_was_tried(const wf_planner *planner, const wf_op *place, wf_remedy remedy, unsigned form);
void wf_mark_tried(wf_planner *planner, const wf_op *place, wf_remedy remedy, unsigned form);

// roles.c
// The id for a barrier of the whole block, or a negative number if none is safe.
int wf_block_barrier_id(wf_planner *planner);
// A named barrier for exactly the threads that reach `place`, or null. With `claims`, new ids are taken.
wf_op *wf_draft_role_barrier(wf_planner *planner, const wf_op *place, bool claims);

// split.c
// The other places where threads that go round `place` under `divider` must arrive. Returns false if there
// is no such set, or if the branch holds something that they could be waiting for.
bool wf_find_bypasses(wf_arena *arena, const wf_planner *planner, const wf_block *divider, const wf_op *place,
                      wf_ops *bypasses);
// Whether the branch already holds a split of another kind. Its paths would meet the two in different orders.
bool wf_would_mix_splits(const wf_planner *planner, const wf_block *divider, wf_remedy remedy, bool drains);
// Whether all threads that are still in the branch's loop come to `place` in the same iteration of it.
bool wf_keeps_step(const wf_planner *planner, const wf_block *divider, const wf_op *place);
// Where threads that have left `divider`'s region can keep arriving until the others have too, or null.
const wf_op *wf_find_drain(const wf_planner *planner, const wf_block *divider);

// handover.c
// Where each path arrives for a hazard between opposite arms, the writer's place first; empty if none is
// safe.
wf_ops wf_find_handover(wf_planner *planner, const wf_hazard *hazard);

// fences.c
// Adds to the plan's repairs, and to what it leaves.
void wf_mend_block_handovers(wf_planner *planner);

// These return null if there is no safe place.
// barriers.c
wf_repair *wf_place_barrier(wf_planner *planner, const wf_hazard *hazard, const wf_hazards *others);
bool wf_barrier_mends(const wf_planner *planner, const wf_repair *repair, const wf_hazard *hazard);

// cluster.c
void wf_add_cluster_barrier(wf_planner *planner, wf_repair *repair, const wf_op *place, uint32_t flags);
// Completes a cluster barrier of the user's that some threads go round, or arrive at without waiting.
wf_repair *wf_complete_cluster_barrier(wf_planner *planner, const wf_hazard *hazard);
// Moves the arrival as early as it can go. Returns whether it moved.
bool wf_hoist_arrival(wf_planner *planner, wf_repair *repair);

// mbarrier_wait.c
wf_repair *wf_await_bulk_load(wf_planner *planner, const wf_hazard *hazard);

// named_wait.c
// Adds the waiting half of one named barrier that has none. Returns whether it did.
bool wf_await_arrivals(wf_planner *planner);

// ring_wait.c
// Rings on which nobody waits are tried before those that only one of several roles fails to wait on.
typedef enum wf_ring_tier { WF_RING_ORPHANS, WF_RING_NAMED } wf_ring_tier;
// Returns whether it added any wait.
bool wf_await_rings(wf_planner *planner, wf_ring_tier tier);
// Withdraws the round's waits that its check does not bear out, and returns whether there were any.
bool wf_drop_wrong_ring_waits(wf_planner *planner);
static inline bool wf_is_ring_wait(const wf_repair *repair) {
  return repair->mends.count && repair->mends.at->unawaited.slots;
}

// waits.c
wf_repair *wf_place_wait_or_fence(wf_planner *planner, const wf_hazard *hazard);

#endif
