// Boils many lower bounds on a kernel's dynamic memory down to one formula that is cheap to evaluate.
#ifndef WF_DYNAMIC_LOWER_BOUNDS_H
#define WF_DYNAMIC_LOWER_BOUNDS_H

#include "analysis/formula.h"

// The static size gives the address of dynamic memory only up to a multiple of this.
enum { WF_ADDRESS_PERIOD = 1024 };

// The maximum of some of the claims, in no more steps than a record holds. Null if none is ever positive.
const wf_formula *wf_strongest_claims(wf_formulas *set, const wf_formula *const *claims, uint32_t count);

#endif
