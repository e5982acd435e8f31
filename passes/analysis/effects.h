// Whether a kernel does anything. One whose body lies under a macro that is not defined does not:
//
//   __global__ void gemm(Params p) {
//   #ifdef HAS_WGMMA
//     ...
//   #else
//     printf("built for the wrong architecture\n");
//   #endif
//   }
#ifndef WF_ANALYSIS_EFFECTS_H
#define WF_ANALYSIS_EFFECTS_H

#include "analysis/points_to.h"

// False if the kernel at most reads, fills its own stack, prints and traps.
bool wf_has_effects(const wf_facts *facts);

#endif
