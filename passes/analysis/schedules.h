// Proofs that the loops and branches of different roles go the same way, for all inputs.
#ifndef WF_ANALYSIS_SCHEDULES_H
#define WF_ANALYSIS_SCHEDULES_H

#include "analysis/crews.h"

// Whether the members of a's crew run it in just the iterations in which those of b's, in their block, run b.
bool wf_run_in_step(const wf_crews *crews, const wf_block *a, const wf_block *b);
// Whether `block` runs whenever its dominator `outer` does, but for some first times, as under `if (i >= 2)`.
bool wf_skips_only_first(const wf_crews *crews, const wf_block *block, const wf_block *outer);
// Whether the block is run in the same iterations throughout the cluster.
bool wf_is_in_step_in_cluster(const wf_crews *crews, const wf_block *block);

#endif
