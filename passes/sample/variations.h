// The launches that differ from the main one in whatever the kernel's accesses depend on.
#ifndef WF_SAMPLE_VARIATIONS_H
#define WF_SAMPLE_VARIATIONS_H

#include "sample/survey.h"

// `unconfirmed` says that the main launch showed a global conflict that depends on the arguments.
void wf_add_variations(wf_survey *survey, const wf_launch *main, bool unconfirmed);

#endif
