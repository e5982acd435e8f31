// Accesses stay inside their objects, so a thread whose access does not cannot exist.
#ifndef WF_MACHINE_OVERRUNS_H
#define WF_MACHINE_OVERRUNS_H

#include "machine/loaded_index.h"

// For one access of one block's threads.
typedef struct wf_overruns {
  const wf_op *op;
  const wf_request *request;
  const wf_address_form *form;
  const wf_spread *spread;
  bool are_excused; // they say nothing about the block
} wf_overruns;

// A subscript that leaves its array for one of the threads, or null. `room` has a value for each of them.
const wf_bound *wf_broken_bound(const wf_machine *m, const wf_address_form *form, wf_threads threads,
                                uint64_t *room);
// Ends the run if one thread's access to shared memory shows that the block is too large.
void wf_blame_block(wf_machine *m, wf_overruns *overruns, wf_location at, bool is_inside, wf_threads alone);

#endif
