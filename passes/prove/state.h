// The state of a proof, shared by the files that make it.
#ifndef WF_PROVE_STATE_H
#define WF_PROVE_STATE_H

#include "analysis/affine/launch.h"
#include "prove/prover.h"
#include "support/math.h"

#define WF_NEVER UINT32_MAX

// One execution of an access, by all the threads of a path.
typedef struct wf_access {
  const wf_op *op;
  const wf_object *object;
  const wf_form *offset; // in the object
  int64_t bytes;
  wf_interval reach; // the bytes of the object that any thread may touch
  wf_context context;
  const wf_form *value; // that is stored, or null
  bool writes, is_atomic;
  bool is_collective; // any lane of the warp may touch the bytes
  // Unknowns born from here on stand for any iteration of a loop, and so cancel against nothing.
  uint32_t stale_from;
  uint32_t index, visit;
} wf_access;

// An access that no barrier of the block has yet put behind a path.
typedef struct wf_pending {
  wf_access *access;
  const wf_constraint *only_if;
  uint32_t ordered_warps; // those that have passed a warp barrier since
  uint8_t ordered_level;  // each group of lanes of this level has passed one of its own
  uint8_t flight;         // for an asynchronous access, the commits since plus one; zero once complete
} wf_pending;

typedef WF_VEC(wf_pending) wf_pendings;

// A branch that paths have not yet come back together from. Their weights add up to its own when they have.
typedef struct wf_fork {
  const struct wf_fork *outer;
  uint32_t depth, concurrent_from;
  uint64_t weight;
  uint8_t level;
} wf_fork;

// The threads that come to one place by any of several ways.
typedef struct wf_path {
  wf_context context;
  uint8_t level; // in each group of this level all of the threads come, or none; leavers do not count
  wf_pendings pending;
  const wf_fork *fork;
  uint64_t weight;
  uint32_t concurrent_from; // the first access that threads on other paths may be making now
  uint32_t left_at;         // the same for `leavers`, who have gone round all further barriers
  wf_thread_set leavers;
  const wf_form **phis; // of the block that it waits at
} wf_path;

// Which operations a proof has to work out.
typedef struct wf_relevance {
  bool *needed;                // by op id
  uint8_t *readings;           // by op id: how its users take it
  bool *reaches_barrier;       // by block
  wf_ops *live_outs;           // by loop: needed values that are used after it
  bool *synchronises, *writes; // by loop
  wf_object_set written;
  bool writes_anywhere; // through a pointer of unknown origin
  bool follows_values;  // of all stores, and not only of those that every thread makes alike
  bool reaches_peers;   // other blocks of a cluster may touch the objects
  bool loses_track;     // an access may reach them through an address that points-to does not follow
} wf_relevance;

typedef struct wf_suspect {
  const wf_access *first, *second;
  const wf_constraint *only_if;
  uint32_t ordered_warps;
  uint8_t ordered_level;
  bool is_in_flight; // so that the first access races with its own thread too
} wf_suspect;

typedef struct wf_prover {
  wf_domain domain;
  wf_arena *results;
  const wf_facts *facts;
  const wf_claim *claim;
  wf_proof proof;
  wf_relevance relevance;
  const wf_form **values; // by op id
  wf_launch_forms launch;
  WF_VEC(wf_access *) accesses;
  wf_pendings abandoned;       // by threads that left, which no barrier orders
  WF_VEC(wf_suspect) suspects; // parallel to the open pairs
  wf_map verdicts;
  uint32_t visit;
  uint32_t stale_from;     // for new accesses
  uint32_t fewer_threads;  // than the domain has, if an array shows that no more exist; else zero
  bool distrusts_barriers; // some may have paired up with others than themselves
} wf_prover;

// relevance.c
wf_relevance wf_find_relevance(wf_arena *arena, const wf_facts *facts, const wf_object_set *objects,
                               bool follows_values);

// values.c
// Returns the context in which the kernel starts.
wf_context wf_define_launch(wf_prover *prover);
wf_reading wf_reading_of(const wf_prover *prover, const wf_op *op);
const wf_form *wf_form_of(wf_prover *prover, const wf_path *path, const wf_op *op);
void wf_evaluate(wf_prover *prover, const wf_path *path, const wf_op *op);

// paths.c
wf_path *wf_copy_path(wf_prover *prover, const wf_path *path);
// One path for each successor, or null where no thread goes.
wf_path **wf_split_path(wf_prover *prover, wf_path *path, const wf_block *block);
// Makes `paths` the arms of one branch from `from`.
void wf_fork_paths(wf_prover *prover, const wf_path *from, wf_path **paths, uint32_t count);
// `into` may be null. Both wait at `block`.
wf_path *wf_merge_paths(wf_prover *prover, wf_path *into, wf_path *other, const wf_block *block);
// Adds what `other` has pending.
void wf_add_pending(wf_prover *prover, wf_path *path, const wf_path *other);
// Keeps the leavers' part of these accesses pending for good.
void wf_abandon(wf_prover *prover, const wf_pendings *pending, const wf_thread_set *leavers);
// Gives the path back the level that it had before each branch that it has now wholly come back from.
void wf_reconverge(wf_path *path);
const wf_form *wf_join_values(wf_prover *prover, const wf_op *op, const wf_form *a, const wf_context *in_a,
                              const wf_form *b, const wf_context *in_b, unsigned level);

// pairs.c
// The pairs that a failed induction left open are taken back.
typedef struct wf_checkpoint {
  uint32_t count;
  bool distrusts_barriers;
} wf_checkpoint;
wf_checkpoint wf_save_pairs(const wf_prover *prover);
void wf_restore_pairs(wf_prover *prover, wf_checkpoint checkpoint);
// `threads` are those of the second access that count.
void wf_compare_accesses(wf_prover *prover, const wf_pending *first, const wf_access *second,
                         const wf_thread_set *threads);

// effects.c
void wf_step_effect(wf_prover *prover, wf_path *path, const wf_op *op);

// walk.c
void wf_walk_program(wf_prover *prover);

// witness.c
const wf_witness *wf_find_witness(wf_prover *prover, const wf_suspect *suspect, bool across_warps);

static inline uint64_t wf_pair_key(const wf_op *a, const wf_op *b) {
  return (uint64_t)WF_MIN(a->id, b->id) << 32 | WF_MAX(a->id, b->id);
}
static inline bool wf_cancels(const wf_unknown *unknown, const wf_access *a, const wf_access *b) {
  return unknown->level >= WF_LEVEL_BLOCK && unknown->born < WF_MIN(a->stale_from, b->stale_from);
}
static inline int64_t wf_start_in_pool(const wf_prover *prover, const wf_object *object) {
  const uint64_t *offsets = prover->claim->pool_offsets;
  return offsets && offsets[object->id] != WF_NOT_POOLED ? (int64_t)offsets[object->id] : 0;
}

#endif
