// The places where a kernel's threads wait for each other, and which of them are proved never to hang.
//
//   __device__ int swap(int *s, int v) { s[t] = v; __syncthreads(); return s[t ^ 32]; }
//   __global__ void a() { swap(...); }               proved
//   __global__ void b() { if (t < 32) swap(...); }   not proved
//
// A barrier that is typed into a function for one kernel's sake runs in every other that calls it. So whoever
// edits the source asks this of those others.
#ifndef WF_REPORT_MEETINGS_H
#define WF_REPORT_MEETINGS_H

#include "ir/outcome.h"
#include "repair/plan.h"

// Fills in `meetings`, in `arena`.
void wf_list_meetings(wf_arena *arena, const wf_plan *plan, wf_outcome *outcome);

#endif
