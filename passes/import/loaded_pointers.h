// Gives an object of its own to each pointer that all threads load from one place in global memory, as in
// `view->data[i]` and `rows[blockIdx.x][i]`. Like a pointer argument, it is taken to overlap no other.
#ifndef WF_IMPORT_LOADED_POINTERS_H
#define WF_IMPORT_LOADED_POINTERS_H

#include "ir/program.h"

// Sets `object` in those loads.
void wf_add_loaded_objects(wf_program *program);

#endif
