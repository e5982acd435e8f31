// Gives shared variables the alignment that their accesses need.
#ifndef WF_REWRITE_ALIGNMENT_H
#define WF_REWRITE_ALIGNMENT_H

#include "analysis/alignment.h"

// In the program too, so that a layout sees it. Returns whether there was any.
bool wf_raise_alignments(const wf_underaligned_list *variables);

#endif
