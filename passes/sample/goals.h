// The paths that the launches should take, and the launches that lead there.
#ifndef WF_SAMPLE_GOALS_H
#define WF_SAMPLE_GOALS_H

#include "machine/run.h"

// Wants each branch arm that holds an access or a barrier, and each way round a barrier.
wf_coverage wf_set_goals(wf_arena *arena, const wf_slice *slice);

// A launch that grants as many open wishes as go together, or null if there are none.
wf_launch *wf_grant_wishes(wf_arena *arena, const wf_program *program, wf_coverage *coverage);

// A launch that forces the comparisons before arms that no launch reached, and lets all threads past guards
// on data. With a `target` it forces only the way there. Null if there is nothing to force.
wf_launch *wf_force_paths(wf_arena *arena, const wf_slice *slice, const wf_coverage *coverage,
                          const wf_launch *base, const wf_block *target);

// A launch that always goes round the accesses under guards, for the guards that are nested this
// deep. Returns null if there are none.
wf_launch *wf_force_detours(wf_arena *arena, const wf_slice *slice, const wf_launch *base, unsigned depth);

#endif
