// Separates the hazards of a launch from those that say more about the sample than about the kernel.
#ifndef WF_SAMPLE_DEMOTION_H
#define WF_SAMPLE_DEMOTION_H

#include "sample/survey.h"

// Returns whether a global conflict was set aside that a launch with unrelated arguments could confirm.
bool wf_triage(wf_arena *arena, const wf_survey *survey, wf_purpose purpose, const wf_hazards *found,
               wf_hazards *kept);

// Whether the sampled arguments or data decide where the two accesses fall.
bool wf_moves_with_inputs(const wf_facts *facts, const wf_hazard *hazard);

static inline bool wf_has_loaded_index(const wf_hazard *hazard) {
  return hazard->traits & WF_TRAIT_POSSIBLE && !(hazard->traits & WF_TRAIT_COPIED);
}

#endif
