// What is known at one point of a host function: the variables' contents, and the conditions that lead there.
#ifndef WF_IMPORT_HOST_STATE_H
#define WF_IMPORT_HOST_STATE_H

#include "import/host/terms.h"
#include "observer/host_code.h"

typedef struct wf_condition {
  const struct wf_condition *earlier;
  unsigned depth;
  wf_term *term;
  bool truth;
} wf_condition;

// One variable of one call.
typedef struct wf_host_variable {
  uint32_t slot;
  bool has_escaped; // code that is not followed may read or write it at any time
} wf_host_variable;

// A zeroed struct is a point that is never reached.
typedef struct wf_host_state {
  bool is_reached;
  const wf_condition *path;
  WF_VEC(wf_term *) contents; // by slot; null before the declaration
} wf_host_state;

typedef struct wf_host_memory {
  wf_terms terms;
  wf_host_state state;
  WF_VEC(wf_host_variable *) variables;     // by slot
  WF_VEC(const wf_host_function *) escaped; // functions that something unknown may call
} wf_host_memory;

// What a variable holds before anything is stored in it.
wf_term *wf_unknown_contents(wf_terms *terms);
wf_term *wf_host_load(wf_host_memory *memory, wf_term *address, uint64_t bytes);
void wf_host_store(wf_host_memory *memory, wf_term *address, wf_term *value, uint64_t bytes);
// Lets everything escape that the lost terms lead to.
void wf_settle_escapes(wf_host_memory *memory);

wf_host_state wf_copy_state(wf_terms *terms, const wf_host_state *state);
// Narrows a state to the runs in which the condition has this truth.
void wf_restrict_state(wf_terms *terms, wf_host_state *state, wf_term *condition, bool truth);
// Adds the runs of `other`, which are not among those of `state`, and leaves `other` unreached. Returns a
// condition that holds in the runs that `state` had, and in none of the others.
wf_term *wf_join_states(wf_terms *terms, wf_host_state *state, wf_host_state *other);

#endif
