// Faults that are no races: barriers that do not add up, wrong masks, and shared accesses that are out of
// bounds, misaligned or of bytes that nothing wrote.
#ifndef WF_DETECT_MISUSE_MISUSE_H
#define WF_DETECT_MISUSE_MISUSE_H

#include "detect/hazard.h"

typedef struct wf_misuse {
  wf_rule rule;
  const char *text; // if there is another operation, it ends where that one's place belongs
  const wf_op *op, *other;
  const char *thread, *other_thread; // may be null
  const wf_object *object;           // may be null
  unsigned block[3];
} wf_misuse;

typedef struct wf_misuses {
  WF_VEC(wf_misuse) list;
  uint64_t steps;
} wf_misuses;

// The program must hold no repairs. `races` are those of the kernel as written, and `unchecked` the objects
// that are given to code which is not understood.
wf_misuses wf_find_misuses(wf_arena *arena, const wf_slice *slice, const wf_hazards *races,
                           const wf_object_set *unchecked, bool is_strict);

// Whether races and hangs elsewhere in the kernel may be mere symptoms of it.
static inline bool wf_breaks_synchronisation(const wf_misuse *misuse) {
  return misuse->rule == WF_RULE_DIVERGENT_BARRIER || misuse->rule == WF_RULE_BARRIER_COUNT ||
         misuse->rule == WF_RULE_DEADLOCK;
}

#endif
