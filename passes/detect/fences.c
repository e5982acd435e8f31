// The fences that two ordered accesses may still lack, with the exceptions that experts make:
//
//   s[t] = x;  fence.proxy.async;  __syncthreads();  bulk_store(out, s);
#include "detect/question.h"

#include "support/math.h"

static bool has_note_between(const wf_question *q, unsigned log, uint32_t thread, uint32_t from,
                             uint32_t until) {
  const wf_note *note = wf_note_after(wf_notes_of(q->trace, log, thread), from);
  return note && note->time < until;
}

// Whether the observer fenced after it had learnt of `done`.
static bool fenced_since(wf_question *q, unsigned log, wf_completion done) {
  const wf_note *fence = wf_note_before(wf_notes_of(q->trace, log, q->at.thread), q->at.time);
  q->by_itself = true;
  return fence &&
         (done.thread == q->at.thread ? fence->time : wf_known_time(fence->view, done.thread)) > done.time;
}

// When a warp has issued a wgmma after a lane's read and waited for it, or zero. Its lanes have then met
// twice.
static uint32_t time_of_next_product(const wf_question *q, uint32_t thread) {
  const wf_notes *waits = wf_notes_of(q->trace, WF_LOG_WAIT + WF_QUEUE_WGMMA, thread);
  const wf_note *wait = wf_first_wait_to_cover(waits, q->first->time);
  return wait ? wait->time : 0;
}

// Whether some lane of the thread's warp has handed over to the observer since `time`.
bool wf_knows_any_lane(wf_question *q, uint32_t thread, uint32_t time) {
  for (uint32_t lane = 0; lane < WF_WARP_SIZE; ++lane)
    if (wf_knows(q, thread / WF_WARP_SIZE * WF_WARP_SIZE + lane, time)) return true;
  return false;
}

bool wf_was_read_before_product(wf_question *q, uint32_t thread) {
  uint32_t time = time_of_next_product(q, thread);
  return time && wf_knows_any_lane(q, thread, time);
}

// Experts skip the fence after a read when a block barrier, a wgmma and its wait, or a use of what was read,
// precedes the release; and after a cp.async that signals an mbarrier.
static bool practice_skips_proxy_fence(wf_question *q, wf_completion done, uint32_t until) {
  if (q->first->flags & WF_EVENT_WRITES) return done.by_signal;
  wf_opcode release = q->trace->moments.at[until].op->code;
  return release == WF_OP_BARRIER || release == WF_OP_CLUSTER_ARRIVE || wf_was_used(q, until) ||
         q->first->object->space != WF_SPACE_SHARED || wf_was_read_before_product(q, done.thread);
}

wf_gap wf_missing_proxy_fence(wf_question *q, wf_completion done) {
  if (!wf_uses_async_proxy(q->second) || wf_uses_async_proxy(q->first) || q->first->flags & WF_EVENT_MBARRIER)
    return (wf_gap){0};
  unsigned log =
      q->first->object->space == WF_SPACE_SHARED ? WF_LOG_FENCE + WF_FENCE_PROXY : WF_LOG_GLOBAL_PROXY_FENCE;
  uint32_t until = wf_known_time(q->at.view, done.thread);
  if (until <= done.time || !has_note_between(q, log, done.thread, done.time, until))
    until = wf_horizon(q, done.thread);
  if (has_note_between(q, log, done.thread, done.time, until)) return (wf_gap){0};
  if (!q->rules->strict && (practice_skips_proxy_fence(q, done, until) || fenced_since(q, log, done)))
    return (wf_gap){0};
  return wf_gap_of(q, WF_LACK_PROXY_FENCE, done.thread, done.time, until);
}

// Only the two fences order tensor memory across a relaxed barrier.
static wf_gap missing_fence_at_relaxed_barrier(wf_question *q, wf_completion done) {
  const wf_notes *arrivals = wf_notes_of(q->trace, WF_LOG_CLUSTER_ARRIVE, done.thread),
                 *waits = wf_notes_of(q->trace, WF_LOG_CLUSTER_WAIT, q->at.thread);
  const wf_note *wait = wf_note_before(waits, q->at.time);
  uint32_t arrived = arrivals->at[WF_MIN((uint32_t)(wait - waits->at), arrivals->count - 1)].time;
  bool is_fenced = has_note_between(q, WF_LOG_FENCE + WF_FENCE_BEFORE_SYNC, done.thread, done.time, arrived);
  if (!is_fenced && !done.by_signal)
    return wf_gap_of(q, WF_LACK_FENCE_BEFORE, done.thread, done.time, arrived);
  if (q->second->op->code == WF_OP_TENSOR_FREE ||
      has_note_between(q, WF_LOG_FENCE + WF_FENCE_AFTER_SYNC, q->at.thread, wait->time, q->at.time))
    return (wf_gap){0};
  return wf_gap_of(q, WF_LACK_FENCE_AFTER, done.thread, wait->time, q->at.time);
}

wf_gap wf_missing_tensor_fence(wf_question *q, wf_completion done) {
  bool same_warp = !done.by_signal && done.thread / WF_WARP_SIZE == q->at.thread / WF_WARP_SIZE;
  q->by_itself |= same_warp;
  if (done.is_relaxed && !same_warp) return missing_fence_at_relaxed_barrier(q, done);
  if (same_warp || q->second->op->code == WF_OP_TENSOR_FREE) return (wf_gap){0};
  uint32_t until = wf_horizon(q, done.thread);
  if (!q->rules->strict_tensor && !(q->trace->moments.at[until].op->flags & WF_RELAXED && !done.by_signal))
    return (wf_gap){0};
  if (!done.by_signal &&
      !has_note_between(q, WF_LOG_FENCE + WF_FENCE_BEFORE_SYNC, done.thread, done.time, until))
    return wf_gap_of(q, WF_LACK_FENCE_BEFORE, done.thread, done.time, until);
  if (fenced_since(q, WF_LOG_FENCE + WF_FENCE_AFTER_SYNC, done)) return (wf_gap){0};
  return wf_gap_of(q, WF_LACK_FENCE_AFTER, done.thread,
                   done.by_signal && done.thread == q->at.thread ? done.time : until, q->at.time);
}
