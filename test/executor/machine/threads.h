// The life of a thread: calls, meetings with the lanes of its warp, barriers, and its exit.
#ifndef EX_MACHINE_THREADS_H
#define EX_MACHINE_THREADS_H

#include "machine/state.h"

// Starts a frame for `function` on top of the thread's stack.
void ex_enter(ex_thread *thread, const ex_function *function);
// Back to the instruction after the call.
void ex_leave(ex_thread *thread);
void ex_exit(ex_thread *thread);
// Waits for the live lanes of `mask`, then runs the opcode's `meet`.
void ex_meet(ex_thread *thread, uint32_t mask);
// Each releases the waiting threads if nobody is missing any more.
void ex_settle_barrier(ex_block *block, ex_barrier *barrier);
void ex_settle_cluster(ex_machine *machine, ex_cluster *cluster);
// Ends the thread's wait for a round of the cluster barrier that is complete.
void ex_pass_cluster_barrier(ex_thread *thread);
// Runs the grid until every thread has exited or a fault stops it.
void ex_schedule_threads(ex_machine *machine);

#endif
