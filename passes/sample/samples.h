// Runs launches on behalf of a survey, and keeps those that count.
#ifndef WF_SAMPLE_SAMPLES_H
#define WF_SAMPLE_SAMPLES_H

#include "sample/survey.h"

// A launch that cannot finish breaks a precondition of the kernel's, and is left out.
void wf_add_sample(wf_survey *survey, wf_launch launch, wf_purpose purpose);
// For a launch that has been run already. Returns wf_triage's answer.
bool wf_keep_sample(wf_survey *survey, const wf_trace *trace, wf_purpose purpose, const wf_hazards *found);
// Lists the launch's block among those that the verdict covers.
void wf_add_shape(wf_survey *survey, const wf_launch *launch);
// Runs the samples whose block is a guess again in one warp, and marks the hazards that vanish.
void wf_test_guesses(wf_survey *survey);
// Whether a launch of the program as it is now has a hazard that is not among `known`.
bool wf_shows_new_hazard(wf_survey *survey, wf_launch launch, const wf_hazards *known);
// Keeps one fault for each operation.
void wf_add_survey_fault(wf_survey *survey, wf_faults *faults, const wf_op *op, const char *text);

typedef enum wf_recheck { WF_RECHECK_DONE, WF_RECHECK_HANGS, WF_RECHECK_LIMIT, WF_RECHECK_WORSE } wf_recheck;

// Runs the same launches on the program as it is now, planned repairs included.
wf_recheck wf_recheck_kernel(wf_survey *survey, wf_arena *arena, wf_hazards *hazards);
// The same, but it stops at the first hazard whose pair is not among `known`, unless that is null.
wf_recheck wf_recheck_within(wf_survey *survey, wf_arena *arena, const wf_pairs *known, wf_hazards *hazards);
// The same, but while the samples that lead still show a race, the others are run only to see that they end.
// Then `*is_partial` is set, and wf_recheck_followers adds their hazards.
wf_recheck wf_recheck_leaders(wf_survey *survey, wf_arena *arena, wf_hazards *hazards, bool *is_partial);
wf_recheck wf_recheck_followers(wf_survey *survey, wf_arena *arena, wf_hazards *hazards);

// Runs one launch and finds its hazards, untriaged. Both live in `scratch`, which must hold nothing else.
wf_trace *wf_examine(wf_survey *survey, wf_arena *scratch, const wf_launch *launch, wf_coverage *coverage,
                     wf_hazards *hazards);

// The launch with a block that is cheaper to run, if the kernel leaves the shape open.
wf_launch wf_with_small_block(const wf_survey *survey, wf_launch launch);

#endif
