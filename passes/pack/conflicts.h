// Which pairs of variables can share bytes, given that threads are at different places of the program at
// once.
#ifndef WF_PACK_CONFLICTS_H
#define WF_PACK_CONFLICTS_H

#include "pack/variables.h"

// Both are square and symmetric, by variable.
typedef struct wf_conflicts {
  bool *live;      // they hold values at the same time
  bool *unordered; // that, or no barrier lies between their uses
} wf_conflicts;

// The lifetimes must have been found.
wf_conflicts wf_find_conflicts(wf_usage *usage);
void wf_keep_apart(const wf_usage *usage, const wf_conflicts *conflicts, size_t a, size_t b);

#endif
