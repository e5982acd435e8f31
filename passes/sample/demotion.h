// Separates the hazards of a launch from those that only show that no one would launch the kernel that way.
#ifndef WF_SAMPLE_DEMOTION_H
#define WF_SAMPLE_DEMOTION_H

#include "sample/survey.h"

// Returns whether a global conflict was set aside that a launch with unrelated arguments could confirm.
bool wf_triage(wf_arena *arena, const wf_survey *survey, wf_purpose purpose, const wf_hazards *found,
               wf_hazards *kept);

// The first thread, within its block, that a hazard shows cannot exist; zero if it shows nothing of the kind.
uint32_t wf_excess_thread(const wf_survey *survey, const wf_hazard *hazard);

#endif
