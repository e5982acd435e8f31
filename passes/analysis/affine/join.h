// One form for a value that is either of two.
#ifndef WF_ANALYSIS_AFFINE_JOIN_H
#define WF_ANALYSIS_AFFINE_JOIN_H

#include "analysis/affine/limits.h"

// Threads in groups of `level` all choose alike. May be null.
const wf_form *wf_join_forms(wf_domain *domain, const wf_form *a, const wf_context *in_a, const wf_form *b,
                             const wf_context *in_b, unsigned level);

#endif
