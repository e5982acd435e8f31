// The sentence that says what goes wrong in a hazard.
#ifndef WF_REPORT_SENTENCES_H
#define WF_REPORT_SENTENCES_H

#include "detect/hazard.h"
#include "ir/outcome.h"

// Fills in all but the status and the repair. The message has no closing punctuation.
wf_finding wf_describe_hazard(wf_arena *arena, const wf_program *program, const wf_hazard *hazard);

// "the mbarrier 'full[1]', here for parity 0"
const char *wf_describe_unawaited(wf_arena *arena, const wf_unawaited *unawaited);
// "at file.cu:12": the earlier access, at the user's line unless the later one is on it too.
const char *wf_position_of_first(wf_arena *arena, const wf_finding *finding);

#endif
