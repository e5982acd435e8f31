// Withdraws the promises that would let later passes move or merge accesses across a new barrier.
#ifndef WF_REWRITE_ATTRIBUTES_H
#define WF_REWRITE_ATTRIBUTES_H

#include "import/working_copy.h"

#include <stdbool.h>

// For a site that synchronises now: its functions and the calls to them.
void wf_declare_synchronising(const wf_origin *site);
// Whether reaching this access through `origin` involves `__restrict__`, a non-coherent load or plain asm.
bool wf_has_promises(const wf_origin *origin);
// For the site of an access that other threads' accesses are now ordered with. `argument` is the kernel's
// argument that it goes through, or null.
void wf_declare_shared(const wf_origin *site, LLVMValueRef argument);
// Turns ld.global.nc or ldu into an ordinary load. It may erase the instruction.
void wf_make_coherent(wf_arena *arena, LLVMValueRef load);

#endif
