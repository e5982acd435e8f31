// Finds the user's instruction behind an operation. A callee on the way there is first given a copy of its
// own, since its other callers need no repair, or a different one. Nothing is inlined.
#ifndef WF_REWRITE_SITES_H
#define WF_REWRITE_SITES_H

#include "import/working_copy.h"
#include "ir/program.h"
#include "support/map.h"

typedef struct wf_sites {
  wf_arena *arena;
  const wf_program *program;
  wf_map callees; // a call that is ours to edit -> its private callee
} wf_sites;

// The counterparts of an operation's origin, innermost first; empty if it has none. They may be edited once
// all sites have been found.
wf_origin wf_claim_site(wf_sites *sites, const wf_op *op);

#endif
