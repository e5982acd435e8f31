// The last resort for accesses that no launch has made: longer loops, then forced branches, then a doubt.
#ifndef WF_ANALYSIS_EXPLORATION_H
#define WF_ANALYSIS_EXPLORATION_H

#include "analysis/survey.h"

void wf_explore_the_rest(wf_survey *survey, const wf_launch *main);

#endif
