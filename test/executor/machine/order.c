#include "machine/order.h"

void ex_learn(ex_machine *machine, ex_knowledge *into, const ex_knowledge *from) {
  for (int view = 0; view < EX_VIEW_COUNT; ++view)
    ex_clock_merge(&machine->clocks, &into->views[view], from->views[view]);
}

void ex_forget(ex_machine *machine, ex_knowledge *knowledge) {
  for (int view = 0; view < EX_VIEW_COUNT; ++view) ex_clock_clear(&machine->clocks, &knowledge->views[view]);
}

// Puts the thread's past into a clock. What it does from here on is later.
static void publish(ex_thread *thread, ex_clock **clock) {
  ex_clock_merge(&thread->machine->clocks, clock, thread->knows.views[EX_ORDERED]);
  ex_clock_raise(&thread->machine->clocks, clock, ex_now(thread));
  ++thread->time;
}

void ex_release(ex_thread *thread, ex_knowledge *news) {
  ex_learn(thread->machine, news, &thread->knows);
  publish(thread, &news->views[EX_ORDERED]);
}

void ex_signal(ex_thread *thread, ex_knowledge *news, ex_scope scope) {
  ex_learn(thread->machine, news, &thread->released[scope]);
  ex_clock_merge(&thread->machine->clocks, &news->views[EX_EXECUTED], thread->knows.views[EX_EXECUTED]);
  publish(thread, &news->views[EX_EXECUTED]);
}

void ex_acquire(ex_thread *thread, const ex_knowledge *news) {
  ex_learn(thread->machine, &thread->knows, news);
}

void ex_observe(ex_thread *thread, const ex_knowledge *news, ex_scope scope) {
  ex_learn(thread->machine, &thread->observed[scope], news);
  ex_clock **executed = &thread->knows.views[EX_EXECUTED];
  ex_clock_merge(&thread->machine->clocks, executed, news->views[EX_ORDERED]);
  ex_clock_merge(&thread->machine->clocks, executed, news->views[EX_EXECUTED]);
}

void ex_fence(ex_thread *thread, ex_scope scope, bool acquires, bool releases) {
  for (unsigned within = 0; acquires && within <= scope; ++within)
    ex_acquire(thread, &thread->observed[within]);
  for (unsigned within = 0; releases && within <= scope; ++within)
    ex_release(thread, &thread->released[within]);
}

void ex_proxy_fence(ex_thread *thread, ex_view view) { publish(thread, &thread->knows.views[view]); }

bool ex_knows_executed(const ex_thread *thread, ex_moment moment) {
  return ex_knows(thread, moment) || ex_clock_knows(thread->knows.views[EX_EXECUTED], moment);
}

bool ex_clock_knows_any(const ex_clock *clock, ex_moments moments) {
  for (uint32_t i = 0; i < moments.size; ++i)
    if (ex_clock_knows(clock, moments.items[i])) return true;
  return false;
}

bool ex_has_ended(const ex_clock *clock, const ex_access *access) {
  return access->task ? ex_clock_knows_any(clock, access->task->done)
                      : ex_clock_knows(clock, (ex_moment){access->thread->agent, access->time});
}

ex_scope ex_distance(const ex_block *a, const ex_block *b) {
  if (a == b) return EX_SCOPE_BLOCK;
  return a->cluster == b->cluster ? EX_SCOPE_CLUSTER : EX_SCOPE_DEVICE;
}

ex_task *ex_new_task(ex_machine *machine, ex_task_kind kind) {
  ex_task *task = EX_TAKE(&machine->pool, ex_task, 1);
  task->kind = kind;
  return task;
}

void ex_enqueue(ex_thread *thread, ex_queue queue, ex_task *task) {
  EX_APPEND(&thread->machine->pool, thread->queues[queue], (ex_queued){task, thread->commits[queue]});
}

void ex_wait_for_groups(ex_thread *thread, ex_queue queue, uint32_t groups_left) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < thread->queues[queue].size; ++i) {
    const ex_queued entry = thread->queues[queue].items[i];
    if (thread->commits[queue] - entry.group <= groups_left) {
      thread->queues[queue].items[kept++] = entry;
      continue;
    }
    EX_APPEND(&thread->machine->pool, entry.task->done, ex_now(thread));
    if (entry.task->kind == EX_TASK_TMEM_TRANSFER) ex_enqueue(thread, EX_QUEUE_TMEM_UNFENCED, entry.task);
  }
  thread->queues[queue].size = kept;
}
