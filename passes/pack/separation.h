// The proof that variables which share bytes are never used side by side, in any launch that the facts allow.
#ifndef WF_PACK_SEPARATION_H
#define WF_PACK_SEPARATION_H

#include "pack/arrangement.h"

// Runs on the program as it is now, planned repairs included. `offsets` is by object id. If there is no
// proof, `culprits` may name two variables that it fails for.
bool wf_prove_separation(const wf_usage *usage, const uint64_t *offsets, const wf_object *culprits[2]);

#endif
