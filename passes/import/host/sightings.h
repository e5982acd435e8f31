// Turns a launch that the host code reaches into plain numbers.
#ifndef WF_IMPORT_HOST_SIGHTINGS_H
#define WF_IMPORT_HOST_SIGHTINGS_H

#include "import/host/state.h"
#include "ir/launch_facts.h"

typedef struct wf_sighting {
  const wf_host_function *kernel;
  wf_known_launch launch;
} wf_sighting;

typedef struct wf_sightings {
  wf_arena *arena;
  WF_VEC(wf_sighting) list;
} wf_sightings;

// A launch, or a call that may be one.
typedef struct wf_launch_site {
  wf_term **operands; // as in the node: the kernel or the callee first
  unsigned count;
  wf_source_position position;
  bool is_doubtful; // the host may see other values
} wf_launch_site;

void wf_sight_chevrons(wf_host_memory *memory, wf_sightings *sightings, const wf_launch_site *site);
// Returns false if the callee is none of the runtime's functions that launch a kernel or only ask about one.
bool wf_sight_runtime_call(wf_host_memory *memory, wf_sightings *sightings, const wf_launch_site *site);

#endif
