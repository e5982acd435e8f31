// Which operations wait for another thread, and which may end such a wait. A barrier between the two hangs,
// so this errs towards yes.
#ifndef WF_ANALYSIS_HANDSHAKES_H
#define WF_ANALYSIS_HANDSHAKES_H

#include "analysis/points_to.h"

typedef enum wf_handshake {
  WF_AWAITS_FLAG = 1 << 0, // a load or an atomic that its loop's progress depends on
  WF_SETS_FLAG = 1 << 1,
  WF_AWAITS_ARRIVALS = 1 << 2, // on an mbarrier or a named barrier
  WF_ARRIVES = 1 << 3,
  WF_AWAITS_REGISTERS = 1 << 4, // setmaxnreg
  WF_FREES_REGISTERS = 1 << 5,
  WF_AWAITS = WF_AWAITS_FLAG | WF_AWAITS_ARRIVALS | WF_AWAITS_REGISTERS,
  WF_SIGNALS = WF_SETS_FLAG | WF_ARRIVES | WF_FREES_REGISTERS,
} wf_handshake;

typedef struct wf_handshakes {
  uint32_t count;
  uint8_t *roles; // by op id, of wf_handshake
  bool *polls;    // by loop id: it may go on until another thread sets a flag
  bool has_flags;
} wf_handshakes;

wf_handshakes wf_find_handshakes(wf_arena *arena, const wf_facts *facts);
// With the loops in which a whole block waits for another, as in `while (!__syncthreads_or(*flag));`.
wf_handshakes wf_find_cluster_handshakes(wf_arena *arena, const wf_facts *facts);

// Zero for a repair.
static inline unsigned wf_handshake_of(const wf_handshakes *handshakes, const wf_op *op) {
  return op->id < handshakes->count ? handshakes->roles[op->id] : 0;
}

#endif
