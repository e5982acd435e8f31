// The last resort for accesses that no launch has made: longer loops, then forced branches, then a doubt.
#ifndef WF_SAMPLE_EXPLORATION_H
#define WF_SAMPLE_EXPLORATION_H

#include "sample/survey.h"

// The same inputs, with the guards on data forced open.
void wf_add_forced_sample(wf_survey *survey, const wf_launch *aimed);
// For a loop that holds an open pair: unless a sample has, takes its back edge by force, or else doubts it.
void wf_repeat_loop(wf_survey *survey, const wf_launch *main, const wf_loop *loop);
void wf_explore_the_rest(wf_survey *survey, const wf_launch *main);

// Whether no sample reached the block, short of its being in a loop that never iterates.
bool wf_is_unsampled(const wf_survey *survey, const wf_block *block);

#endif
