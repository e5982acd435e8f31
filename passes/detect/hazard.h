// Two accesses that conflict and are not ordered. A hazard outlives the trace that showed it.
#ifndef WF_DETECT_HAZARD_H
#define WF_DETECT_HAZARD_H

#include "detect/ordering.h"
#include "support/map.h"

// How far apart the threads are.
typedef enum wf_scope { WF_SCOPE_WARP, WF_SCOPE_BLOCK, WF_SCOPE_CLUSTER, WF_SCOPE_GRID } wf_scope;

typedef struct wf_side {
  const wf_op *op, *address; // null `op` stands for a block's start or exit
  const wf_object *object;
  int64_t offset;
  uint32_t thread;
  bool writes;
} wf_side;

typedef enum wf_trait {
  WF_TRAIT_SELF = 1 << 0,      // one store collides with itself
  WF_TRAIT_POSSIBLE = 1 << 1,  // it takes particular data
  WF_TRAIT_CROWDED = 1 << 2,   // a loaded index has fewer slots than threads
  WF_TRAIT_IN_WARP = 1 << 3,   // some pair of threads shares a warp
  WF_TRAIT_SOURCED = 1 << 4,   // something else had already written the bytes
  WF_TRAIT_BACKWARDS = 1 << 5, // the remedy's end comes before its start in the program
  WF_TRAIT_UNCOMMITTED = 1 << 6,
  WF_TRAIT_VALUES_UNKNOWN = 1 << 7, // two stores whose values were not computed
  WF_TRAIT_BETWEEN_ARRAYS = 1 << 8, // carved from dynamic memory at offsets that arguments decide
  WF_TRAIT_FORCED = 1 << 9,         // both sides are under forced comparisons
  WF_TRAIT_UNEVEN = 1 << 10,        // the two threads are not always one lane of two warps, in one order
  WF_TRAIT_MBARRIER = 1 << 11,
  WF_TRAIT_DISTANT = 1 << 12,     // a whole iteration of the carrier lies between
  WF_TRAIT_COPIED = 1 << 13,      // a collision of copies, whose values cannot be known
  WF_TRAIT_RELAYED = 1 << 14,     // it stands for the stretch up to another hazard's relay
  WF_TRAIT_OVERFLOWED = 1 << 15,  // its launch's sizes are too large for the kernel's arithmetic
  WF_TRAIT_TWO_ARRAYS = 1 << 16,  // carved from dynamic memory
  WF_TRAIT_SINGLED_OUT = 1 << 17, // the higher of the two threads makes its access alone
  WF_TRAIT_TWO_LOADED = 1 << 18,  // both indices were loaded
  WF_TRAIT_GUESSED = 1 << 19,     // the block's shape is a guess, and a block of one warp does not have it
  WF_TRAIT_FAR_RELAY = 1 << 24,   // the thread that signals is in another warp than the first
} wf_trait;

// A phase of an mbarrier that the second thread could wait for.
typedef struct wf_unawaited {
  const wf_op *signal; // that helps to end it; null if there is no such phase
  const wf_object *mbarrier;
  int64_t offset;
  uint32_t phase;
  uint32_t stride, slots; // for a repair: the ring that starts there, and `phase` is then the first parity
} wf_unawaited;

// What a hand-over between blocks lacks, in the order in which it belongs.
typedef enum wf_handover_lack {
  WF_HANDOVER_NONE,   // the hazard is no hand-over
  WF_HANDOVER_GATHER, // a barrier between the writers and the thread that signals
  WF_HANDOVER_RELEASE,
  WF_HANDOVER_SIGNAL_SCOPE,
  WF_HANDOVER_WAIT_SCOPE,
  WF_HANDOVER_ACQUIRE,
  WF_HANDOVER_SPREAD, // a barrier between the thread that waits and the readers
  WF_HANDOVER_COHERENCE,
} wf_handover_lack;

typedef struct wf_hazard {
  wf_side first, second;
  const wf_launch *launch; // that the threads are numbered in
  wf_lack lack;
  wf_queue queue; // of the first access
  wf_scope scope;
  uint32_t traits;
  const wf_op *from, *until; // the remedy goes after the one and before the other
  const wf_loop *carrier;    // whose back edge lies between those, or null
  const wf_op *relay;        // where another thread signals the second in the first one's stead, or null
  uint32_t pending;
  wf_handover_lack handover;
  wf_unawaited unawaited;
} wf_hazard;

// One entry for each pair of operations and each place of remedy.
typedef struct wf_hazards {
  WF_VEC(wf_hazard) list;
  wf_map index;
  uint32_t changes; // rises whenever an entry is added, or learns something
} wf_hazards;

// The side's thread, as its own block numbers it.
static inline uint32_t wf_local_thread(const wf_hazard *hazard, const wf_side *side) {
  return side->thread % wf_block_stride(hazard->launch);
}

// Whether the first access stores a constant, and the second stores something else over it.
bool wf_overwrites_clearing(const wf_hazard *hazard);
void wf_add_hazard(wf_arena *arena, wf_hazards *hazards, const wf_hazard *hazard);
// The same for all hazards between the same two operations that lack the same thing.
uint64_t wf_hazard_pair(const wf_hazard *hazard);

// A set of such pairs. A zeroed struct is an empty one.
typedef struct wf_pairs {
  wf_map members;
} wf_pairs;

void wf_add_pairs(wf_arena *arena, wf_pairs *pairs, const wf_hazards *hazards);
wf_pairs wf_pairs_of(wf_arena *arena, const wf_hazards *hazards);
bool wf_has_pair(const wf_pairs *pairs, const wf_hazard *hazard);
bool wf_has_all_pairs(const wf_pairs *pairs, const wf_hazards *hazards);

#endif
