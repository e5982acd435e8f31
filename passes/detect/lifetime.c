// Whether the block that owns some memory has started, and has not yet exited, when it is accessed:
//
//   cluster.sync();  *cluster.map_shared_rank(s, 1) = x;  cluster.sync();
#include "detect/question.h"

wf_gap wf_find_start_gap(const wf_trace *trace, const wf_event *event) {
  uint32_t owner = event->owner * trace->stride;
  for (uint32_t i = 0; i < event->threads.count; ++i) {
    uint32_t thread = event->threads.at[i];
    bool started = wf_count_notes_before(trace, WF_LOG_CLUSTER_WAIT, thread, event->time);
    for (uint32_t other = owner; !started && other < owner + trace->stride; ++other)
      started = wf_known_time(event->views[thread], other);
    if (!started) return (wf_gap){WF_LACK_START, 0, event->time, owner, thread, .pending = 0};
  }
  return (wf_gap){0};
}

// Experts let the owner wait on the mbarrier for each remote arrival, in place of a cluster barrier.
static wf_gap gap_to_exit(wf_question *q, uint32_t thread) {
  const wf_event *event = q->first;
  if (wf_queue_of(event) != WF_QUEUES) return wf_gap_from(q, thread);
  bool awaited = event->phase && event->phase->seen && event->phase->seen[q->at.thread];
  // A store may still be on its way after a relaxed barrier.
  bool stores = event->flags & WF_EVENT_WRITES && !(event->flags & WF_EVENT_MBARRIER);
  if (awaited || (!stores && wf_cluster_barrier_between(q, thread, event->time)) ||
      wf_knows(q, thread, event->time))
    return (wf_gap){0};
  return wf_gap_of(q, WF_LACK_EDGE, thread, event->time, q->at.time);
}

// A block's memory lasts until its last thread exits, so any one of them may be the one that waits.
static wf_gap exit_gap_of(const wf_trace *trace, const wf_event *event, uint32_t thread) {
  wf_gap result = {0};
  uint32_t first = event->owner * trace->stride, own = thread - first < trace->stride ? thread - first : 0;
  for (uint32_t i = 0; i < trace->stride; ++i) {
    uint32_t other = first + (own + i) % trace->stride;
    const wf_notes *exit = wf_notes_of(trace, WF_LOG_EXIT, other);
    if (!exit->count) continue;
    wf_question q = {NULL, trace, event, NULL, {other, exit->at->time, exit->at->view}, false};
    wf_gap found = gap_to_exit(&q, thread);
    if (!found.lack || wf_was_cut_since(&q, thread)) return (wf_gap){0};
    if (!result.lack) result = found;
  }
  if (result.lack != WF_LACK_WAIT && result.lack) result.lack = WF_LACK_EXIT;
  return result;
}

wf_gap wf_find_exit_gap(const wf_trace *trace, const wf_event *event) {
  wf_gap found = {0};
  for (uint32_t i = 0; !found.lack && i < event->threads.count; ++i)
    found = exit_gap_of(trace, event, event->threads.at[i]);
  return found;
}
