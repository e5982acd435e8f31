// Where one block hands global memory to another: a write and then a signal, a wait and then a read.
#ifndef WF_ANALYSIS_BLOCK_HANDOVERS_H
#define WF_ANALYSIS_BLOCK_HANDOVERS_H

#include "analysis/points_to.h"

typedef struct wf_block_handover {
  const wf_op *write, *signal, *wait, *read;
  const wf_object *object; // that is written and read
  const wf_loop *poll;     // that repeats the wait; null for a ticket, which is its own signal
} wf_block_handover;

// Each pair of a write and a signal is among the releases, and each of a wait and a read among the acquires,
// with one example of the other half.
typedef struct wf_block_handovers {
  WF_VEC(wf_block_handover) releases, acquires;
} wf_block_handovers;

wf_block_handovers wf_find_block_handovers(wf_arena *arena, const wf_facts *facts);

// Whether a read gets its value from beyond the multiprocessor's own cache.
static inline bool wf_reads_afresh(const wf_op *op) {
  return op->flags & (WF_STRONG | WF_VOLATILE) || op->bypasses_cache;
}

#endif
