// The groups of threads that a run keeps, shared by the scheduler and the code that takes branches.
#ifndef WF_MACHINE_SCHEDULER_H
#define WF_MACHINE_SCHEDULER_H

#include "machine/machine.h"

typedef struct wf_group {
  wf_threads threads;
  const wf_block *block;
  uint32_t index; // of the next operation
  const wf_iteration *iteration;
  uint32_t stalled_at; // the progress at which it could not go on, plus one
  bool gave_way, insists, must_leave;
} wf_group;

typedef struct wf_scheduler {
  wf_machine m;
  WF_VEC(wf_group) groups; // in program order
  double *first_gaps;      // by loop id: how far from true the exit condition was at first
} wf_scheduler;

static inline const wf_loop_kind *wf_kind_of(const wf_scheduler *self, const wf_loop *loop) {
  return &self->m.slice->loops[loop->id];
}

// Joins the group that is at the same place, if there is one.
void wf_enqueue(wf_scheduler *self, wf_group added);
// Sends each thread to its successor, as a new group.
void wf_take_branch(wf_scheduler *self, const wf_group *g, const wf_op *op);

#endif
