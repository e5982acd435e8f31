// Finds the values that number a block's threads, as `(z * blockDim.y + y) * blockDim.x + x` does. Warps are
// cut from that number, so it tells warps apart in a block of any shape. Nothing is rewritten.
#ifndef WF_IMPORT_THREAD_NUMBERING_H
#define WF_IMPORT_THREAD_NUMBERING_H

#include "ir/program.h"

// Sets `is_thread_number` in the operations.
void wf_mark_thread_numbers(const wf_program *program);

#endif
