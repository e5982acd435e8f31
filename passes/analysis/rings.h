// Proofs about a ring of mbarriers, which roles go round one item at a time.
#ifndef WF_ANALYSIS_RINGS_H
#define WF_ANALYSIS_RINGS_H

#include "analysis/crews.h"

// Evenly spaced mbarriers in one object.
typedef struct wf_ring {
  const wf_object *object; // null if they are not known
  uint32_t first, stride, slots;
} wf_ring;

static inline bool wf_is_same_ring(wf_ring a, wf_ring b) {
  return a.object == b.object && a.first == b.first && a.stride == b.stride && a.slots == b.slots;
}
bool wf_ring_holds(wf_ring ring, int64_t offset);
bool wf_rings_meet(wf_ring a, wf_ring b);

// The mbarriers that an operation can name, in whichever block. `*is_remote` is set if that may be another.
wf_ring wf_ring_of(const wf_crews *crews, const wf_op *op, bool *is_remote);

// Whether nothing but constants, counters and the thread's place goes into a value.
bool wf_is_counted_out(const wf_crews *crews, const wf_op *op);

// What one kind of thread does to a ring.
typedef struct wf_ring_part {
  wf_ring ring;
  wf_crew crew;     // its members run the same signals
  wf_ops signals;   // arrivals, expected bytes and copies
  wf_blocks starts; // each visit to one of these starts an item
  bool is_served;   // it makes no multicast through a tensor map, and a peer does
} wf_ring_part;

// Whether item k signals only mbarrier k % slots, and all items arrive and expect alike.
bool wf_goes_round(const wf_crews *crews, const wf_ring_part *part);

#endif
