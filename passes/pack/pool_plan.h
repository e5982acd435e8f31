// Where each of a kernel's static shared variables is to lie in one array.
#ifndef WF_PACK_POOL_PLAN_H
#define WF_PACK_POOL_PLAN_H

#include "support/map.h"

typedef struct wf_pool {
  uint64_t size, alignment;
  wf_map offsets; // by variable, plus one. A variable that is missing keeps a place of its own.
} wf_pool;

#endif
