// Happens-before: what threads know of each other and of asynchronous tasks, and how that travels.
#ifndef EX_MACHINE_ORDER_H
#define EX_MACHINE_ORDER_H

#include "machine/state.h"

void ex_learn(ex_machine *machine, ex_knowledge *into, const ex_knowledge *from);
void ex_forget(ex_machine *machine, ex_knowledge *knowledge);

// Adds the thread's past to `news`.
void ex_release(ex_thread *thread, ex_knowledge *news);
// Adds only that the thread got here, and what an earlier fence of this scope released.
void ex_signal(ex_thread *thread, ex_knowledge *news, ex_scope scope);
void ex_acquire(ex_thread *thread, const ex_knowledge *news);
// The relaxed form: `news` orders nothing until a fence of this scope.
void ex_observe(ex_thread *thread, const ex_knowledge *news, ex_scope scope);
void ex_fence(ex_thread *thread, ex_scope scope, bool acquires, bool releases);
void ex_proxy_fence(ex_thread *thread, ex_view view);

static inline bool ex_knows(const ex_thread *thread, ex_moment moment) {
  return moment.agent == thread->agent || ex_clock_knows(thread->knows.views[EX_ORDERED], moment);
}

bool ex_knows_executed(const ex_thread *thread, ex_moment moment);
bool ex_clock_knows_any(const ex_clock *clock, ex_moments moments);
// The access has ended as far as this clock knows.
bool ex_has_ended(const ex_clock *clock, const ex_access *access);
// The narrowest scope that holds both blocks.
ex_scope ex_distance(const ex_block *a, const ex_block *b);

ex_task *ex_new_task(ex_machine *machine, ex_task_kind kind);
void ex_enqueue(ex_thread *thread, ex_queue queue, ex_task *task);
// The thread sees the end of all but the newest `groups_left` committed groups of a queue.
void ex_wait_for_groups(ex_thread *thread, ex_queue queue, uint32_t groups_left);

#endif
