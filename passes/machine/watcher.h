// Lets a check look over the machine's shoulder. It may end the run or wake its groups, and changes no value.
#ifndef WF_MACHINE_WATCHER_H
#define WF_MACHINE_WATCHER_H

#include "machine/scheduler.h"

// One thread at a block's barrier or at an mbarrier.
typedef struct wf_arrival {
  const wf_op *op;
  uint32_t thread;
  uint64_t barrier;  // the id, or the mbarrier's address
  uint32_t phase;    // how many have ended before
  uint32_t expected; // arrivals in a phase; zero for the whole block
} wf_arrival;

typedef struct wf_watcher {
  void (*before)(struct wf_watcher *self, wf_machine *m, const wf_op *op, wf_threads threads);
  // For the threads that did not have to wait.
  void (*after)(struct wf_watcher *self, wf_machine *m, const wf_op *op, wf_threads threads);
  void (*edge)(struct wf_watcher *self, wf_machine *m, const wf_block *from, const wf_block *to,
               wf_threads threads);
  void (*arrival)(struct wf_watcher *self, wf_machine *m, wf_arrival arrival);
  // No group can go on, unless by force.
  void (*standstill)(struct wf_watcher *self, wf_scheduler *scheduler);
  bool favours_late_warps; // the opposite of the plain reading, as far as whole warps go
} wf_watcher;

// How far a barrier has come.
typedef struct wf_tally {
  bool exists;
  uint32_t phase;
  int64_t arrived, expected; // threads, or an mbarrier's arrivals
  int64_t bytes;             // that an mbarrier still expects
} wf_tally;

wf_tally wf_tally_barrier(const wf_machine *m, uint32_t block, uint64_t id);
wf_tally wf_tally_mbarrier(const wf_machine *m, uint64_t address);
// The lane of its warp that a thread's shuffle reads.
uint32_t wf_shuffle_source(const wf_machine *m, const wf_op *op, uint32_t thread);

#endif
