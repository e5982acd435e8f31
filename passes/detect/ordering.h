// Whether one access is ordered before another, and if not, what is missing first: the issuer's wait, then a
// proxy fence, then an edge between the threads. None of these replaces another.
#ifndef WF_DETECT_ORDERING_H
#define WF_DETECT_ORDERING_H

#include "analysis/slice.h"
#include "machine/trace.h"

typedef enum wf_lack {
  WF_LACK_NOTHING,
  WF_LACK_EDGE,
  WF_LACK_WAIT,
  WF_LACK_SIGNAL, // nobody waits on the mbarrier in time, or there is none
  WF_LACK_PROXY_FENCE,
  WF_LACK_FENCE_BEFORE,
  WF_LACK_FENCE_AFTER,
  WF_LACK_COHERENCE, // the load is ld.global.nc, which no barrier orders
  WF_LACK_START,     // the other block may not have started
  WF_LACK_EXIT,      // or may have exited
} wf_lack;

// The remedy belongs after time `from` and before time `until`.
typedef struct wf_gap {
  wf_lack lack;
  uint32_t from, until;
  uint32_t first_thread, second_thread;
  uint32_t pending; // groups that a wait may leave in flight
  bool uncommitted;
  uint32_t relay;        // when another thread handed over in the first one's stead, or zero
  bool relays_for_warps; // that thread is in another warp
  // A phase whose end shows that the first access is over, and the time of the signal on it; or null.
  const wf_phase *unawaited;
  uint32_t signalled;
} wf_gap;

// Consecutive threads of an event that touch the same bytes.
typedef struct wf_touch {
  const wf_event *event;
  uint32_t first, count;
} wf_touch;

bool wf_are_in_one_warp(wf_touch first, wf_touch second);

typedef struct wf_rules {
  const wf_slice *slice;
  bool strict;         // expert practice is not accepted
  bool strict_tensor;  // the same, for tensor memory alone
  uint32_t *first_use; // by op id: the order by which all that a load read has been used
} wf_rules;

wf_rules wf_make_rules(wf_arena *arena, const wf_slice *slice, bool strict);

wf_gap wf_find_gap(const wf_rules *rules, const wf_trace *trace, wf_touch first, wf_touch second);
// For an access to another block of the cluster.
wf_gap wf_find_start_gap(const wf_trace *trace, const wf_event *event);
// For such an access, and for a bulk store, whose source must outlive it.
wf_gap wf_find_exit_gap(const wf_trace *trace, const wf_event *event);

// A time by which some thread knew an event to be over, for each of its threads; UINT32_MAX if none is found.
uint32_t wf_time_over(const wf_trace *trace, const wf_event *event);

// The queue that an event waits in, or WF_QUEUES for one that is over when its instruction is.
wf_queue wf_queue_of(const wf_event *event);

#endif
