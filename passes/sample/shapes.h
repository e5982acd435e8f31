// Blocks of other proportions than the main launch's, for a kernel that leaves them open.
#ifndef WF_SAMPLE_SHAPES_H
#define WF_SAMPLE_SHAPES_H

#include "sample/survey.h"

void wf_add_other_shapes(wf_survey *survey, const wf_launch *main);
// Repeats `small` in the largest block, up to the main one, that the kernel is meant for.
void wf_add_larger_block(wf_survey *survey, const wf_launch *main, const wf_launch *small);

#endif
