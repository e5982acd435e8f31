// Finds where a variable's old contents stop mattering because they are written again.
//
// A thread that stores to the same address whenever it passes a place overwrites just what it stored there
// the time before. So nothing need be known about the block's shape: a byte that such a store misses was
// never written by it. Each set of bytes written that way is a portion of the variable, with a lifetime of
// its own.
#ifndef WF_PACK_KILLS_H
#define WF_PACK_KILLS_H

#include "pack/variables.h"

// All threads that get to step `end` have, since step `begin`, written the whole portion again.
typedef struct wf_rewrite {
  uint32_t begin, end;
} wf_rewrite;

typedef struct wf_portion {
  wf_steps writes;
  WF_VEC(wf_rewrite) rewrites;
} wf_portion;

typedef WF_VEC(wf_portion *) wf_portions;

// Every write that can give a byte its first value is in one of the portions.
wf_portions wf_portions_of(wf_usage *usage, const wf_variable *variable);

#endif
