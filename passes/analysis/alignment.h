// How an access must be aligned, and which shared variables are declared with less.
#ifndef WF_ANALYSIS_ALIGNMENT_H
#define WF_ANALYSIS_ALIGNMENT_H

#include "analysis/points_to.h"

// What the hardware demands of the address in one of an operation's operands.
uint64_t wf_alignment_needed(const wf_program *program, const wf_op *op, wf_role role);

typedef struct wf_underaligned {
  wf_object *object;
  const wf_op *access; // the first of the widest
  uint64_t declared, needed;
} wf_underaligned;
typedef WF_VEC(wf_underaligned) wf_underaligned_list;

wf_underaligned_list wf_find_underaligned(wf_arena *arena, const wf_facts *facts);

#endif
