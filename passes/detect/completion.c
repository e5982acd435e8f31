// When an asynchronous access is known to be over, and which wait is missing if it is not:
//
//   cp.async(&s[t], in);  commit();  wait_group(0);     over for thread t from here, and for others after a
//   barrier
#include "detect/question.h"

#include "support/math.h"

wf_queue wf_queue_of(const wf_event *event) {
  return wf_is_asynchronous(event->op->code) && !(event->flags & WF_EVENT_MBARRIER) ? event->op->variant
                                                                                    : WF_QUEUES;
}

static bool is_earlier(const wf_trace *trace, uint32_t a, uint32_t b) {
  return wf_compare_moments(trace->moments.at[a], trace->moments.at[b]) < 0;
}

uint32_t wf_count_notes_before(const wf_trace *trace, unsigned log, uint32_t thread, uint32_t time) {
  const wf_notes *notes = wf_notes_of(trace, log, thread);
  const wf_note *last = wf_note_before(notes, time);
  return last ? (uint32_t)(last - notes->at) + 1 : 0;
}

// Whether a cluster barrier, even a relaxed one, lies between `thread` at `time` and the observer.
bool wf_cluster_barrier_between(wf_question *q, uint32_t thread, uint32_t time) {
  q->by_itself = true;
  return wf_count_notes_before(q->trace, WF_LOG_CLUSTER_ARRIVE, thread, time) <
         wf_count_notes_before(q->trace, WF_LOG_CLUSTER_WAIT, q->at.thread, q->at.time);
}

// What was waited for is over, so even a relaxed barrier passes that on. Data for another block needs more.
bool wf_may_travel_relaxed(const wf_question *q, uint32_t thread) {
  if (wf_is_in_tensor_memory(q->first) || !q->second) return true;
  if (wf_uses_async_proxy(q->second) && !wf_uses_async_proxy(q->first)) return false;
  bool same_block = thread / q->trace->stride == q->at.thread / q->trace->stride;
  return !q->rules->strict && (same_block || !(q->first->flags & WF_EVENT_WRITES));
}

// Keeps the best completion so far: one that the observer knows, else one that a barrier could pass on.
static bool consider(wf_question *q, wf_completion *best, wf_completion candidate) {
  candidate.known = wf_knows(q, candidate.thread, candidate.time);
  if (!candidate.known && q->trace->logs[WF_LOG_CLUSTER_WAIT] && wf_may_travel_relaxed(q, candidate.thread))
    candidate.known = candidate.is_relaxed = wf_cluster_barrier_between(q, candidate.thread, candidate.time);
  if (candidate.known || (!best->time && is_earlier(q->trace, candidate.time, q->at.time))) *best = candidate;
  return candidate.known;
}

static bool consider_phase(wf_question *q, wf_completion *best, const wf_phase *phase) {
  if (!phase || !phase->seen) return false;
  uint32_t own = phase->seen[q->at.thread];
  if (own && consider(q, best, (wf_completion){q->at.thread, own, .by_signal = true})) return true;
  for (uint32_t thread = 0; thread < q->trace->width; ++thread)
    if (phase->seen[thread] &&
        consider(q, best, (wf_completion){thread, phase->seen[thread], .by_signal = true}))
      return true;
  return false;
}

const wf_note *wf_first_wait_to_cover(const wf_notes *waits, uint32_t time) {
  const wf_note *wait = wf_note_after(waits, time);
  while (wait && wait->covers <= time) wait = wait == &WF_LAST(*waits) ? NULL : wait + 1;
  return wait;
}

static const wf_note *wait_for(const wf_trace *trace, const wf_event *event, uint32_t thread) {
  wf_queue queue = wf_queue_of(event);
  bool source = queue == WF_QUEUE_BULK && !(event->flags & WF_EVENT_WRITES);
  return wf_first_wait_to_cover(wf_notes_of(trace, source ? WF_LOG_READ_WAIT : WF_LOG_WAIT + queue, thread),
                                event->time);
}

uint32_t wf_time_over(const wf_trace *trace, const wf_event *event) {
  wf_queue queue = wf_queue_of(event);
  if (queue == WF_QUEUES) return event->time;
  if (queue == WF_QUEUE_NONE) return UINT32_MAX;
  uint32_t latest = 0;
  for (uint32_t i = 0; i < event->threads.count; i += wf_agent_size(event)) {
    const wf_note *wait = wait_for(trace, event, event->threads.at[i]);
    if (!wait) return UINT32_MAX;
    latest = WF_MAX(latest, wait->time);
  }
  return latest;
}

static bool consider_queue(wf_question *q, wf_completion *best, uint32_t thread) {
  const wf_event *event = q->first;
  wf_queue queue = wf_queue_of(event);
  const wf_note *wait = wait_for(q->trace, event, thread);
  if (wait && consider(q, best, (wf_completion){thread, wait->time, .by_signal = false})) return true;
  const wf_notes *signals = wf_notes_of(q->trace, WF_LOG_SIGNAL + queue, thread);
  for (const wf_note *signal = wf_note_after(signals, event->time); signal && signal->time < q->at.time;
       signal = signal == &WF_LAST(*signals) ? NULL : signal + 1)
    if (consider_phase(q, best, signal->phase)) return true;
  return false;
}

wf_completion wf_find_completion(wf_question *q, uint32_t thread) {
  wf_completion best = {0};
  const wf_event *event = q->first;
  if (wf_queue_of(event) == WF_QUEUE_NONE) {
    consider_phase(q, &best, event->phase);
    return best;
  }
  uint32_t size = wf_agent_size(event), first = thread / size * size;
  if (q->at.thread - first < size && consider_queue(q, &best, q->at.thread)) return best;
  for (uint32_t member = first; member < first + size && !consider_queue(q, &best, member);) ++member;
  return best;
}

// The time at which `thread`, or another that speaks for it, last handed over to the observer.
uint32_t wf_last_handover(wf_question *q, uint32_t thread) {
  uint32_t size = wf_agent_size(q->first), first = thread / size * size, latest = 0;
  if (q->at.thread - first < size) {
    q->by_itself = true;
    return q->at.time;
  }
  for (uint32_t member = first; member < first + size; ++member)
    latest = WF_MAX(latest, wf_horizon(q, member));
  return latest;
}

// Whether everything that the first access read had been used by time `until`.
bool wf_was_used(const wf_question *q, uint32_t until) {
  wf_moment load = q->trace->moments.at[q->first->time], then = q->trace->moments.at[until];
  int order = 0;
  return wf_carrying_loop(load.iteration, then.iteration, &order) ||
         q->rules->first_use[load.op->id] < then.op->order;
}

const wf_note *wf_next_signal(const wf_question *q, uint32_t thread) {
  return wf_note_after(wf_notes_of(q->trace, WF_LOG_SIGNAL + wf_queue_of(q->first), thread), q->first->time);
}

// A copy with no later signal may have an mbarrier of its own.
wf_gap wf_with_signal(const wf_question *q, wf_gap found, const wf_note *signal) {
  found.unawaited = signal ? signal->phase : q->first->phase;
  found.signalled = signal ? signal->time : q->first->time;
  return found;
}

wf_gap wf_missing_wait(wf_question *q, uint32_t thread) {
  wf_queue queue = wf_queue_of(q->first);
  uint32_t issued = q->first->time, until = wf_last_handover(q, thread);
  const wf_note *signal = wf_next_signal(q, thread);
  if (queue == WF_QUEUE_NONE || queue == WF_QUEUE_TENSOR_MMA ||
      (signal && signal->time < q->at.time && until <= issued))
    return wf_with_signal(q, wf_gap_of(q, WF_LACK_SIGNAL, thread, issued, q->at.time), signal);
  if (until <= issued && q->trace->logs[WF_LOG_CLUSTER_WAIT] && wf_may_travel_relaxed(q, thread) &&
      wf_cluster_barrier_between(q, thread, issued)) {
    const wf_note *arrival = wf_note_after(wf_notes_of(q->trace, WF_LOG_CLUSTER_ARRIVE, thread), issued);
    if (arrival) until = arrival->time;
  }
  const wf_notes *commits = wf_notes_of(q->trace, WF_LOG_COMMIT + queue, thread);
  const wf_note *commit = wf_note_after(commits, issued);
  if (until <= issued)
    return wf_gap_of(q, WF_LACK_EDGE, thread,
                     commit && is_earlier(q->trace, commit->time, q->at.time) ? commit->time : issued,
                     q->at.time);
  // Experts take the use of all loaded registers to stand for tcgen05.wait::ld.
  if (queue == WF_QUEUE_TENSOR_LOAD && q->rules && !q->rules->strict_tensor && wf_was_used(q, until))
    return (wf_gap){0};
  bool committed = commit && commit->time < until;
  wf_gap result = wf_gap_of(q, WF_LACK_WAIT, thread, committed ? commit->time : issued, until);
  result.uncommitted = !committed;
  if (committed) result.pending = (uint32_t)(wf_note_before(commits, until) - commit);
  return result;
}
