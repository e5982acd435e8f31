// One question of order, and what the files that answer it share.
#ifndef WF_DETECT_QUESTION_H
#define WF_DETECT_QUESTION_H

#include "detect/ordering.h"

// A thread at some time, with what it knew then.
typedef struct wf_observer {
  uint32_t thread, time;
  const wf_view *view;
} wf_observer;

typedef struct wf_question {
  const wf_rules *rules;
  const wf_trace *trace;
  const wf_event *first, *second; // `second` is null when the observer is a thread that exits
  wf_observer at;
  bool by_itself; // the answer rested on the observer's own actions, so it does not hold for its neighbours
} wf_question;

// When and by whom the first access is known to be over. `time` is zero if never.
typedef struct wf_completion {
  uint32_t thread, time;
  bool known, by_signal;
  bool is_relaxed; // it is known through a cluster barrier that released nothing
} wf_completion;

static inline bool wf_is_in_tensor_memory(const wf_event *event) {
  return event->object->space == WF_SPACE_TENSOR;
}

static inline bool wf_uses_async_proxy(const wf_event *event) {
  return event->op->flags & WF_ASYNC_PROXY && wf_queue_of(event) != WF_QUEUES &&
         !wf_is_in_tensor_memory(event);
}

// Threads of which any one speaks for all.
static inline uint32_t wf_agent_size(const wf_event *event) {
  if (wf_queue_of(event) == WF_QUEUE_WGMMA) return WF_WARPGROUP_SIZE;
  return event->op->code == WF_OP_TENSOR_MOVE || event->op->code == WF_OP_TENSOR_ALLOCATE ? WF_WARP_SIZE : 1;
}

// Up to which time the observer knows what `thread` did.
static inline uint32_t wf_horizon(wf_question *q, uint32_t thread) {
  uint32_t known = wf_known_time(q->at.view, thread);
  if (thread != q->at.thread) return known;
  q->by_itself = true;
  return q->at.time;
}

static inline bool wf_knows(wf_question *q, uint32_t thread, uint32_t time) {
  return wf_known_time(q->at.view, thread) > time || wf_horizon(q, thread) > time;
}

static inline wf_gap wf_gap_of(const wf_question *q, wf_lack lack, uint32_t thread, uint32_t from,
                               uint32_t until) {
  return (wf_gap){lack, from, until, thread, q->at.thread, .pending = 0};
}

// An arrival that waits for nobody, as at the end of a role's use of a buffer.
static inline bool wf_is_bare_release(const wf_trace *trace, uint32_t time) {
  const wf_op *op = trace->moments.at[time].op;
  return op->code == WF_OP_MBARRIER_ARRIVE || (op->code == WF_OP_BARRIER && op->variant == WF_BARRIER_ARRIVE);
}

// completion.c
uint32_t wf_count_notes_before(const wf_trace *trace, unsigned log, uint32_t thread, uint32_t time);
bool wf_cluster_barrier_between(wf_question *q, uint32_t thread, uint32_t time);
bool wf_may_travel_relaxed(const wf_question *q, uint32_t thread);
const wf_note *wf_first_wait_to_cover(const wf_notes *waits, uint32_t time);
wf_completion wf_find_completion(wf_question *q, uint32_t thread);
uint32_t wf_last_handover(wf_question *q, uint32_t thread);
bool wf_was_used(const wf_question *q, uint32_t until);
const wf_note *wf_next_signal(const wf_question *q, uint32_t thread);
wf_gap wf_with_signal(const wf_question *q, wf_gap found, const wf_note *signal);
wf_gap wf_missing_wait(wf_question *q, uint32_t thread);

// fences.c
bool wf_knows_any_lane(wf_question *q, uint32_t thread, uint32_t time);
bool wf_was_read_before_product(wf_question *q, uint32_t thread);
wf_gap wf_missing_proxy_fence(wf_question *q, wf_completion done);
wf_gap wf_missing_tensor_fence(wf_question *q, wf_completion done);

// relays.c
wf_gap wf_missing_edge(const wf_question *q, wf_completion done);

// ordering.c
bool wf_was_cut_since(const wf_question *q, uint32_t thread);
wf_gap wf_gap_from(wf_question *q, uint32_t thread);

#endif
