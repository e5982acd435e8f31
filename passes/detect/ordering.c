#include "detect/question.h"

#include "support/math.h"

static bool is_shift(const wf_op *op) { return op->code == WF_OP_TENSOR_COPY && !op->args[WF_SOURCE]; }

static bool share_accumulator(const wf_event *a, const wf_event *b) {
  if (!(a->flags & b->flags & WF_EVENT_WRITES)) return false;
  return a->origin == b->origin && a->bytes == b->bytes && a->rows == b->rows;
}

// The pairs that the manual lists under "Pipelined tcgen05 Instructions".
static bool is_listed_as_pipelined(const wf_event *first, const wf_event *second) {
  enum { SMALL_COPY_ROWS = 4 };
  if (second->op->code == WF_OP_MMA) return first->op->code != WF_OP_MMA || share_accumulator(first, second);
  if (is_shift(second->op)) return first->op->code == WF_OP_MMA;
  return is_shift(first->op) && second->op->args[WF_COUNT]->number == SMALL_COPY_ROWS;
}

// Experts rely on the tensor core to run all its operations in the order of issue.
static bool is_pipelined(const wf_question *q) {
  if (!q->second || !wf_is_in_tensor_memory(q->first) || wf_queue_of(q->first) != WF_QUEUE_TENSOR_MMA ||
      wf_queue_of(q->second) != WF_QUEUE_TENSOR_MMA)
    return false;
  return !q->rules->strict || is_listed_as_pipelined(q->first, q->second);
}

static bool knows_plain_access(wf_question *q, uint32_t thread) {
  const wf_event *event = q->first;
  if (wf_knows(q, thread, event->time)) return true;
  if (event->op->code == WF_OP_MBARRIER_INIT) {
    const wf_note *fence =
        wf_note_after(wf_notes_of(q->trace, WF_LOG_FENCE + WF_FENCE_MBARRIER_INIT, thread), event->time);
    return fence && wf_cluster_barrier_between(q, thread, fence->time);
  }
  // tcgen05.alloc returns once it has stored the address, which experts then pass on with a relaxed barrier.
  if (event->op->code == WF_OP_TENSOR_ALLOCATE && q->second && wf_may_travel_relaxed(q, thread))
    return wf_cluster_barrier_between(q, thread, event->time);
  // One lane may release a buffer to a copy if its warp has read it with ldmatrix, or before a wgmma.
  if (event->flags & WF_EVENT_WRITES || !q->second || q->rules->strict) return false;
  if (event->op->code == WF_OP_MATRIX && wf_uses_async_proxy(q->second))
    return wf_knows_any_lane(q, thread, event->time);
  return q->second->op->code == WF_OP_ASYNC_COPY && wf_was_read_before_product(q, thread);
}

// A loop that was cut short may have left work in flight that its true end would have finished.
bool wf_was_cut_since(const wf_question *q, uint32_t thread) {
  const wf_note *cut = wf_note_after(wf_notes_of(q->trace, WF_LOG_CUT, thread), q->first->time);
  return cut && cut->time < q->at.time && wf_loop_contains(cut->loop, q->first->op->block);
}

// As in `wgmma(stage); arrive(empty); wait();`, where no barrier after the wait can help.
static bool was_released_in_flight(wf_question *q, uint32_t thread, wf_completion done) {
  if (wf_queue_of(q->first) == WF_QUEUES || done.by_signal || is_pipelined(q)) return false;
  uint32_t released = wf_last_handover(q, thread);
  return released > q->first->time && released < done.time && wf_is_bare_release(q->trace, released);
}

wf_gap wf_gap_from(wf_question *q, uint32_t thread) {
  wf_completion done = {thread, q->first->time, .known = true};
  if (wf_queue_of(q->first) == WF_QUEUES || is_pipelined(q))
    done.known = knows_plain_access(q, thread);
  else
    done = wf_find_completion(q, thread);
  if (!done.time || (!done.known && was_released_in_flight(q, thread, done)))
    return wf_missing_wait(q, thread);
  // Whoever else has seen the signal, the observer can wait for it too.
  if (!done.known && done.by_signal)
    return wf_with_signal(q, wf_missing_edge(q, done), wf_next_signal(q, thread));
  if (!done.known) return wf_missing_edge(q, done);
  if (!q->second) return (wf_gap){0};
  if (q->first->flags & WF_EVENT_WRITES && q->second->op->flags & WF_NON_COHERENT)
    return wf_gap_of(q, WF_LACK_COHERENCE, thread, q->first->time, q->at.time);
  return wf_is_in_tensor_memory(q->first) ? wf_missing_tensor_fence(q, done)
                                          : wf_missing_proxy_fence(q, done);
}

static uint32_t distance(const wf_trace *trace, const wf_gap *found) {
  if (!found->lack) return 0;
  uint32_t a = found->first_thread, b = found->second_thread;
  return 1 + (a / WF_WARP_SIZE != b / WF_WARP_SIZE) + (a / trace->stride != b / trace->stride);
}

static bool is_excused(const wf_question *q, uint32_t thread) {
  bool both_tiles = q->first->op->code == WF_OP_TILE && q->second && q->second->op->code == WF_OP_TILE;
  return (both_tiles && thread / WF_WARP_SIZE == q->at.thread / WF_WARP_SIZE) || wf_was_cut_since(q, thread);
}

// The gap between the threads that are furthest apart.
static void widen(wf_question *q, wf_touch first, uint32_t limit, wf_gap *widest) {
  uint32_t size = wf_agent_size(first.event);
  const uint16_t *threads = first.event->threads.at + first.first;
  for (uint32_t i = 0; i < first.count && distance(q->trace, widest) < limit; ++i) {
    if (size > 1 && i && threads[i] / size == threads[i - 1] / size) continue;
    wf_gap found = wf_gap_from(q, threads[i]);
    if (!found.lack) continue;
    q->by_itself = true;
    if (distance(q->trace, &found) > distance(q->trace, widest) && !is_excused(q, threads[i]))
      *widest = found;
  }
}

bool wf_are_in_one_warp(wf_touch first, wf_touch second) {
  const uint16_t *a = first.event->threads.at + first.first, *b = second.event->threads.at + second.first;
  return WF_MIN(a[0], b[0]) / WF_WARP_SIZE == WF_MAX(a[first.count - 1], b[second.count - 1]) / WF_WARP_SIZE;
}

// No gap can be wider. That of an asynchronous access may start at whoever saw it end.
static uint32_t greatest_distance(const wf_trace *trace, wf_touch first, wf_touch second) {
  if (wf_queue_of(first.event) == WF_QUEUES && wf_are_in_one_warp(first, second)) return 1;
  return trace->width > trace->stride ? 3 : 2;
}

wf_gap wf_find_gap(const wf_rules *rules, const wf_trace *trace, wf_touch first, wf_touch second) {
  wf_gap widest = {0};
  const uint32_t limit = greatest_distance(trace, first, second);
  wf_question q = {rules, trace, first.event, second.event, {0}, true};
  // Lanes that run an aligned tensor instruction together are one agent, so the ends of the touch speak for
  // it.
  uint32_t step = wf_is_in_tensor_memory(second.event) || wf_queue_of(second.event) == WF_QUEUE_WGMMA
                      ? WF_WARP_SIZE - 1
                      : 1;
  for (uint32_t i = 0; i < second.count && distance(trace, &widest) < WF_MIN(limit, 2); i += step) {
    uint32_t thread = second.event->threads.at[second.first + i];
    const wf_view *view = second.event->views[thread];
    if (!q.by_itself && view == q.at.view) continue;
    q.at = (wf_observer){thread, second.event->time, view};
    q.by_itself = false;
    widen(&q, first, limit, &widest);
  }
  return widest;
}
