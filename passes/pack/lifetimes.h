// Where each variable is in use, reading the program as one thread would run it. conflicts.h adds the rest.
#ifndef WF_PACK_LIFETIMES_H
#define WF_PACK_LIFETIMES_H

#include "pack/variables.h"

// Fills in `busy`, or sets the obstacle.
void wf_find_lifetimes(wf_usage *usage);
wf_steps wf_steps_using(wf_usage *usage, const wf_variable *variable);

#endif
