// The output of print<warpfence>.
#ifndef WF_REPORT_LISTING_H
#define WF_REPORT_LISTING_H

#include "ir/outcome.h"
#include "sample/survey.h"

// `survey` is null for a kernel that was not checked.
void wf_print_kernel(const wf_outcome *outcome, const wf_survey *survey);

#endif
