// The dynamic shared memory that a kernel is certain to reach, as a formula in its launch.
#ifndef WF_DYNAMIC_NEED_H
#define WF_DYNAMIC_NEED_H

#include "analysis/symbolic.h"

// Null if nothing can be proved. The formula fits in a record.
const wf_formula *wf_derive_need(wf_symbolic *s);

#endif
