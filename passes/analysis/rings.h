// Proofs about the loops of a ring of buffers, which roles go round in step.
#ifndef WF_ANALYSIS_RINGS_H
#define WF_ANALYSIS_RINGS_H

#include "analysis/points_to.h"

// Whether two outermost loops make equally many iterations, in every thread that enters them.
bool wf_run_equally_often(const wf_facts *facts, const wf_loop *a, const wf_loop *b);
// Whether `address` is that of mbarrier k % `slots` of the array `ring` in each iteration k of the loop.
bool wf_goes_round(const wf_facts *facts, const wf_op *address, const wf_loop *loop, const wf_object *ring,
                   uint32_t slots);

#endif
