// A kernel's static shared variables, and how its program uses each.
#ifndef WF_PACK_VARIABLES_H
#define WF_PACK_VARIABLES_H

#include "analysis/symbolic.h"
#include "pack/timeline.h"

typedef struct wf_use {
  const wf_op *op;
  wf_role role;
  bool reads, writes;
} wf_use;

typedef struct wf_variable {
  wf_object *object;
  WF_VEC(wf_use) uses;
  const char *pinned; // what makes it keep its bytes to itself, such as "holds an mbarrier"; or null
  bool is_remote;     // other blocks of the cluster may access it
  bool is_swizzled;   // the hardware mixes bits of its address, up to a period of 1024 bytes
  uint64_t widest;    // the most alignment that its accesses and address arithmetic may rely on
  wf_steps busy;      // where it is accessed, in flight or holds a value that is read later
  wf_steps in_flight; // after which an asynchronous access may still be going on; null if there is none
} wf_variable;

typedef WF_VEC(wf_variable) wf_variables;

// The groups of threads that can be at different places of the program.
typedef enum wf_thread_scope { WF_WITHIN_BLOCK, WF_WITHIN_CLUSTER } wf_thread_scope;

typedef struct wf_usage {
  wf_timeline timeline;
  wf_variables variables; // in the module's order
  const wf_facts *facts;
  wf_symbolic *symbolic;
  const char *obstacle; // why no lifetime can be trusted, or null
} wf_usage;

wf_usage wf_usage_of(wf_symbolic *symbolic);
// Whether a value can differ between threads of the group. A null one cannot.
bool wf_differs(const wf_usage *usage, const wf_op *value, wf_thread_scope group);

static inline bool wf_branch_splits(const wf_usage *usage, const wf_block *block, wf_thread_scope group) {
  return block->successors.count > 1 && wf_differs(usage, wf_terminator(block), group);
}

#endif
