#include "detect/ordering.h"

#include "support/math.h"

// A thread at some time, with what it knew then.
typedef struct observer {
  uint32_t thread, time;
  const wf_view *view;
} observer;

typedef struct question {
  const wf_rules *rules;
  const wf_trace *trace;
  const wf_event *first, *second; // `second` is null when the observer is a thread that exits
  observer at;
  bool by_itself; // the answer rested on the observer's own actions, so it does not hold for its neighbours
} question;

// When and by whom the first access is known to be over. `time` is zero if never.
typedef struct completion {
  uint32_t thread, time;
  bool known, by_signal;
  bool is_relaxed; // it is known through a cluster barrier that released nothing
} completion;

wf_queue wf_queue_of(const wf_event *event) {
  return wf_is_asynchronous(event->op->code) && !(event->flags & WF_EVENT_MBARRIER) ? event->op->variant
                                                                                    : WF_QUEUES;
}

static bool is_tensor(const wf_event *event) { return event->object->space == WF_SPACE_TENSOR; }

static bool uses_async_proxy(const wf_event *event) {
  return event->op->flags & WF_ASYNC_PROXY && wf_queue_of(event) != WF_QUEUES && !is_tensor(event);
}

// Threads of which any one speaks for all.
static uint32_t agent_size(const wf_event *event) {
  if (wf_queue_of(event) == WF_QUEUE_WGMMA) return WF_WARPGROUP_SIZE;
  return event->op->code == WF_OP_TENSOR_MOVE || event->op->code == WF_OP_TENSOR_ALLOCATE ? WF_WARP_SIZE : 1;
}

// Up to which time the observer knows what `thread` did.
static uint32_t horizon(question *q, uint32_t thread) {
  uint32_t known = wf_known_time(q->at.view, thread);
  if (thread != q->at.thread) return known;
  q->by_itself = true;
  return q->at.time;
}

static bool knows(question *q, uint32_t thread, uint32_t time) {
  return wf_known_time(q->at.view, thread) > time || horizon(q, thread) > time;
}

static bool is_earlier(const wf_trace *trace, uint32_t a, uint32_t b) {
  return wf_compare_moments(trace->moments.at[a], trace->moments.at[b]) < 0;
}

static uint32_t count_before(const wf_trace *trace, unsigned log, uint32_t thread, uint32_t time) {
  const wf_notes *notes = wf_notes_of(trace, log, thread);
  const wf_note *last = wf_note_before(notes, time);
  return last ? (uint32_t)(last - notes->at) + 1 : 0;
}

// Whether a cluster barrier, even a relaxed one, lies between `thread` at `time` and the observer.
static bool cluster_barrier_between(question *q, uint32_t thread, uint32_t time) {
  q->by_itself = true;
  return count_before(q->trace, WF_LOG_CLUSTER_ARRIVE, thread, time) <
         count_before(q->trace, WF_LOG_CLUSTER_WAIT, q->at.thread, q->at.time);
}

// What was waited for is over, so even a relaxed barrier passes that on. Data for another block needs more.
static bool may_travel_relaxed(const question *q, uint32_t thread) {
  if (is_tensor(q->first) || !q->second) return true;
  if (uses_async_proxy(q->second) && !uses_async_proxy(q->first)) return false;
  bool same_block = thread / q->trace->stride == q->at.thread / q->trace->stride;
  return !q->rules->strict && (same_block || !(q->first->flags & WF_EVENT_WRITES));
}

// Keeps the best completion so far: one that the observer knows, else one that a barrier could pass on.
static bool consider(question *q, completion *best, completion candidate) {
  candidate.known = knows(q, candidate.thread, candidate.time);
  if (!candidate.known && q->trace->logs[WF_LOG_CLUSTER_WAIT] && may_travel_relaxed(q, candidate.thread))
    candidate.known = candidate.is_relaxed = cluster_barrier_between(q, candidate.thread, candidate.time);
  if (candidate.known || (!best->time && is_earlier(q->trace, candidate.time, q->at.time))) *best = candidate;
  return candidate.known;
}

static bool consider_phase(question *q, completion *best, const wf_phase *phase) {
  if (!phase || !phase->seen) return false;
  uint32_t own = phase->seen[q->at.thread];
  if (own && consider(q, best, (completion){q->at.thread, own, .by_signal = true})) return true;
  for (uint32_t thread = 0; thread < q->trace->width; ++thread)
    if (phase->seen[thread] &&
        consider(q, best, (completion){thread, phase->seen[thread], .by_signal = true}))
      return true;
  return false;
}

static const wf_note *first_wait_to_cover(const wf_notes *waits, uint32_t time) {
  const wf_note *wait = wf_note_after(waits, time);
  while (wait && wait->covers <= time) wait = wait == &WF_LAST(*waits) ? NULL : wait + 1;
  return wait;
}

static const wf_note *wait_for(const wf_trace *trace, const wf_event *event, uint32_t thread) {
  wf_queue queue = wf_queue_of(event);
  bool source = queue == WF_QUEUE_BULK && !(event->flags & WF_EVENT_WRITES);
  return first_wait_to_cover(wf_notes_of(trace, source ? WF_LOG_READ_WAIT : WF_LOG_WAIT + queue, thread),
                             event->time);
}

uint32_t wf_time_over(const wf_trace *trace, const wf_event *event) {
  wf_queue queue = wf_queue_of(event);
  if (queue == WF_QUEUES) return event->time;
  if (queue == WF_QUEUE_NONE) return UINT32_MAX;
  uint32_t latest = 0;
  for (uint32_t i = 0; i < event->threads.count; i += agent_size(event)) {
    const wf_note *wait = wait_for(trace, event, event->threads.at[i]);
    if (!wait) return UINT32_MAX;
    latest = WF_MAX(latest, wait->time);
  }
  return latest;
}

static bool consider_queue(question *q, completion *best, uint32_t thread) {
  const wf_event *event = q->first;
  wf_queue queue = wf_queue_of(event);
  const wf_note *wait = wait_for(q->trace, event, thread);
  if (wait && consider(q, best, (completion){thread, wait->time, .by_signal = false})) return true;
  const wf_notes *signals = wf_notes_of(q->trace, WF_LOG_SIGNAL + queue, thread);
  for (const wf_note *signal = wf_note_after(signals, event->time); signal && signal->time < q->at.time;
       signal = signal == &WF_LAST(*signals) ? NULL : signal + 1)
    if (consider_phase(q, best, signal->phase)) return true;
  return false;
}

static completion find_completion(question *q, uint32_t thread) {
  completion best = {0};
  const wf_event *event = q->first;
  if (wf_queue_of(event) == WF_QUEUE_NONE) {
    consider_phase(q, &best, event->phase);
    return best;
  }
  uint32_t size = agent_size(event), first = thread / size * size;
  if (q->at.thread - first < size && consider_queue(q, &best, q->at.thread)) return best;
  for (uint32_t member = first; member < first + size && !consider_queue(q, &best, member);) ++member;
  return best;
}

static wf_gap gap(const question *q, wf_lack lack, uint32_t thread, uint32_t from, uint32_t until) {
  return (wf_gap){lack, from, until, thread, q->at.thread, .pending = 0};
}

// The time at which `thread`, or another that speaks for it, last handed over to the observer.
static uint32_t handover(question *q, uint32_t thread) {
  uint32_t size = agent_size(q->first), first = thread / size * size, latest = 0;
  if (q->at.thread - first < size) {
    q->by_itself = true;
    return q->at.time;
  }
  for (uint32_t member = first; member < first + size; ++member) latest = WF_MAX(latest, horizon(q, member));
  return latest;
}

// Whether everything that the first access read had been used by time `until`.
static bool was_used(const question *q, uint32_t until) {
  wf_moment load = q->trace->moments.at[q->first->time], then = q->trace->moments.at[until];
  int order = 0;
  return wf_carrying_loop(load.iteration, then.iteration, &order) ||
         q->rules->first_use[load.op->id] < then.op->order;
}

static const wf_note *next_signal(const question *q, uint32_t thread) {
  return wf_note_after(wf_notes_of(q->trace, WF_LOG_SIGNAL + wf_queue_of(q->first), thread), q->first->time);
}

// A copy with no later signal may have an mbarrier of its own.
static wf_gap with_signal(const question *q, wf_gap found, const wf_note *signal) {
  found.unawaited = signal ? signal->phase : q->first->phase;
  found.signalled = signal ? signal->time : q->first->time;
  return found;
}

static wf_gap missing_wait(question *q, uint32_t thread) {
  wf_queue queue = wf_queue_of(q->first);
  uint32_t issued = q->first->time, until = handover(q, thread);
  const wf_note *signal = next_signal(q, thread);
  if (queue == WF_QUEUE_NONE || queue == WF_QUEUE_TENSOR_MMA ||
      (signal && signal->time < q->at.time && until <= issued))
    return with_signal(q, gap(q, WF_LACK_SIGNAL, thread, issued, q->at.time), signal);
  if (until <= issued && q->trace->logs[WF_LOG_CLUSTER_WAIT] && may_travel_relaxed(q, thread) &&
      cluster_barrier_between(q, thread, issued)) {
    const wf_note *arrival = wf_note_after(wf_notes_of(q->trace, WF_LOG_CLUSTER_ARRIVE, thread), issued);
    if (arrival) until = arrival->time;
  }
  const wf_notes *commits = wf_notes_of(q->trace, WF_LOG_COMMIT + queue, thread);
  const wf_note *commit = wf_note_after(commits, issued);
  if (until <= issued)
    return gap(q, WF_LACK_EDGE, thread,
               commit && is_earlier(q->trace, commit->time, q->at.time) ? commit->time : issued, q->at.time);
  // Experts take the use of all loaded registers to stand for tcgen05.wait::ld.
  if (queue == WF_QUEUE_TENSOR_LOAD && q->rules && !q->rules->strict_tensor && was_used(q, until))
    return (wf_gap){0};
  bool committed = commit && commit->time < until;
  wf_gap result = gap(q, WF_LACK_WAIT, thread, committed ? commit->time : issued, until);
  result.uncommitted = !committed;
  if (committed) result.pending = (uint32_t)(wf_note_before(commits, until) - commit);
  return result;
}

static bool has_note_between(const question *q, unsigned log, uint32_t thread, uint32_t from,
                             uint32_t until) {
  const wf_note *note = wf_note_after(wf_notes_of(q->trace, log, thread), from);
  return note && note->time < until;
}

// Whether the observer fenced after it had learnt of `done`.
static bool fenced_since(question *q, unsigned log, completion done) {
  const wf_note *fence = wf_note_before(wf_notes_of(q->trace, log, q->at.thread), q->at.time);
  q->by_itself = true;
  return fence &&
         (done.thread == q->at.thread ? fence->time : wf_known_time(fence->view, done.thread)) > done.time;
}

// When a warp has issued a wgmma after a lane's read and waited for it, or zero. Its lanes have then met
// twice.
static uint32_t time_of_next_product(const question *q, uint32_t thread) {
  const wf_notes *waits = wf_notes_of(q->trace, WF_LOG_WAIT + WF_QUEUE_WGMMA, thread);
  const wf_note *wait = first_wait_to_cover(waits, q->first->time);
  return wait ? wait->time : 0;
}

// Whether some lane of the thread's warp has handed over to the observer since `time`.
static bool knows_any_lane(question *q, uint32_t thread, uint32_t time) {
  for (uint32_t lane = 0; lane < WF_WARP_SIZE; ++lane)
    if (knows(q, thread / WF_WARP_SIZE * WF_WARP_SIZE + lane, time)) return true;
  return false;
}

static bool was_read_before_product(question *q, uint32_t thread) {
  uint32_t time = time_of_next_product(q, thread);
  return time && knows_any_lane(q, thread, time);
}

// Experts skip the fence after a read when a block barrier, a wgmma and its wait, or a use of what was read,
// precedes the release; and after a cp.async that signals an mbarrier.
static bool practice_skips_proxy_fence(question *q, completion done, uint32_t until) {
  if (q->first->flags & WF_EVENT_WRITES) return done.by_signal;
  wf_opcode release = q->trace->moments.at[until].op->code;
  return release == WF_OP_BARRIER || release == WF_OP_CLUSTER_ARRIVE || was_used(q, until) ||
         q->first->object->space != WF_SPACE_SHARED || was_read_before_product(q, done.thread);
}

static wf_gap missing_proxy_fence(question *q, completion done) {
  if (!uses_async_proxy(q->second) || uses_async_proxy(q->first) || q->first->flags & WF_EVENT_MBARRIER)
    return (wf_gap){0};
  unsigned log =
      q->first->object->space == WF_SPACE_SHARED ? WF_LOG_FENCE + WF_FENCE_PROXY : WF_LOG_GLOBAL_PROXY_FENCE;
  uint32_t until = wf_known_time(q->at.view, done.thread);
  if (until <= done.time || !has_note_between(q, log, done.thread, done.time, until))
    until = horizon(q, done.thread);
  if (has_note_between(q, log, done.thread, done.time, until)) return (wf_gap){0};
  if (!q->rules->strict && (practice_skips_proxy_fence(q, done, until) || fenced_since(q, log, done)))
    return (wf_gap){0};
  return gap(q, WF_LACK_PROXY_FENCE, done.thread, done.time, until);
}

// Only the two fences order tensor memory across a relaxed barrier.
static wf_gap missing_fence_at_relaxed_barrier(question *q, completion done) {
  const wf_notes *arrivals = wf_notes_of(q->trace, WF_LOG_CLUSTER_ARRIVE, done.thread),
                 *waits = wf_notes_of(q->trace, WF_LOG_CLUSTER_WAIT, q->at.thread);
  const wf_note *wait = wf_note_before(waits, q->at.time);
  uint32_t arrived = arrivals->at[WF_MIN((uint32_t)(wait - waits->at), arrivals->count - 1)].time;
  bool is_fenced = has_note_between(q, WF_LOG_FENCE + WF_FENCE_BEFORE_SYNC, done.thread, done.time, arrived);
  if (!is_fenced && !done.by_signal) return gap(q, WF_LACK_FENCE_BEFORE, done.thread, done.time, arrived);
  if (q->second->op->code == WF_OP_TENSOR_FREE ||
      has_note_between(q, WF_LOG_FENCE + WF_FENCE_AFTER_SYNC, q->at.thread, wait->time, q->at.time))
    return (wf_gap){0};
  return gap(q, WF_LACK_FENCE_AFTER, done.thread, wait->time, q->at.time);
}

static wf_gap missing_tensor_fence(question *q, completion done) {
  bool same_warp = !done.by_signal && done.thread / WF_WARP_SIZE == q->at.thread / WF_WARP_SIZE;
  q->by_itself |= same_warp;
  if (done.is_relaxed && !same_warp) return missing_fence_at_relaxed_barrier(q, done);
  if (same_warp || q->second->op->code == WF_OP_TENSOR_FREE) return (wf_gap){0};
  uint32_t until = horizon(q, done.thread);
  if (!q->rules->strict_tensor && !(q->trace->moments.at[until].op->flags & WF_RELAXED && !done.by_signal))
    return (wf_gap){0};
  if (!done.by_signal &&
      !has_note_between(q, WF_LOG_FENCE + WF_FENCE_BEFORE_SYNC, done.thread, done.time, until))
    return gap(q, WF_LACK_FENCE_BEFORE, done.thread, done.time, until);
  if (fenced_since(q, WF_LOG_FENCE + WF_FENCE_AFTER_SYNC, done)) return (wf_gap){0};
  return gap(q, WF_LACK_FENCE_AFTER, done.thread,
             done.by_signal && done.thread == q->at.thread ? done.time : until, q->at.time);
}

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
static bool is_pipelined(const question *q) {
  if (!q->second || !is_tensor(q->first) || wf_queue_of(q->first) != WF_QUEUE_TENSOR_MMA ||
      wf_queue_of(q->second) != WF_QUEUE_TENSOR_MMA)
    return false;
  return !q->rules->strict || is_listed_as_pipelined(q->first, q->second);
}

static bool knows_plain_access(question *q, uint32_t thread) {
  const wf_event *event = q->first;
  if (knows(q, thread, event->time)) return true;
  if (event->op->code == WF_OP_MBARRIER_INIT) {
    const wf_note *fence =
        wf_note_after(wf_notes_of(q->trace, WF_LOG_FENCE + WF_FENCE_MBARRIER_INIT, thread), event->time);
    return fence && cluster_barrier_between(q, thread, fence->time);
  }
  // tcgen05.alloc returns once it has stored the address, which experts then pass on with a relaxed barrier.
  if (event->op->code == WF_OP_TENSOR_ALLOCATE && q->second && may_travel_relaxed(q, thread))
    return cluster_barrier_between(q, thread, event->time);
  // One lane may release a buffer to a copy if its warp has read it with ldmatrix, or before a wgmma.
  if (event->flags & WF_EVENT_WRITES || !q->second || q->rules->strict) return false;
  if (event->op->code == WF_OP_MATRIX && uses_async_proxy(q->second))
    return knows_any_lane(q, thread, event->time);
  return q->second->op->code == WF_OP_ASYNC_COPY && was_read_before_product(q, thread);
}

// A loop that was cut short may have left work in flight that its true end would have finished.
static bool was_cut_since(const question *q, uint32_t thread) {
  const wf_note *cut = wf_note_after(wf_notes_of(q->trace, WF_LOG_CUT, thread), q->first->time);
  return cut && cut->time < q->at.time && wf_loop_contains(cut->loop, q->first->op->block);
}

// An arrival that waits for nobody, as at the end of a role's use of a buffer.
static bool is_release(const wf_trace *trace, uint32_t time) {
  const wf_op *op = trace->moments.at[time].op;
  return op->code == WF_OP_MBARRIER_ARRIVE || (op->code == WF_OP_BARRIER && op->variant == WF_BARRIER_ARRIVE);
}

// When another thread of the block released, in the same iteration, what `done` has used; or zero.
static uint32_t find_relay_in_block(const question *q, completion done) {
  const wf_trace *trace = q->trace;
  const wf_moment from = trace->moments.at[done.time];
  const wf_flow *flow = &q->rules->slice->facts->flow;
  uint32_t first = done.thread / trace->stride * trace->stride, previous = 0;
  for (uint32_t thread = first; thread < first + trace->stride; ++thread) {
    uint32_t known = wf_known_time(q->at.view, thread);
    if (!known || known == previous) continue;
    previous = known;
    if (!is_release(trace, known)) continue;
    const wf_moment relay = trace->moments.at[known];
    int order = 0;
    if (wf_carrying_loop(from.iteration, relay.iteration, &order) || relay.op->order <= from.op->order)
      continue;
    // Some block that every path from the access takes must lead to the release.
    for (const wf_block *block = from.op->block; block; block = wf_flow_of(flow, block)->post_dominator)
      if (wf_dominates(flow, block, relay.op->block)) return known;
  }
  return 0;
}

// Whether the observer's warp makes this arrival too, so that the two are one role.
static bool arrives_too(const question *q, const wf_note *arrival) {
  enum { MAX_SEARCH = 32 };
  const wf_notes *own = wf_notes_of(q->trace, WF_LOG_ARRIVAL, q->at.thread / WF_WARP_SIZE * WF_WARP_SIZE);
  for (uint32_t i = 0; i < WF_MIN(own->count, MAX_SEARCH); ++i)
    if (q->trace->moments.at[own->at[i].time].op == q->trace->moments.at[arrival->time].op) return true;
  return false;
}

// The next arrival on a phase that the observer ought to wait for. One that it does wait for serves another
// buffer, as does one that others wait for, if there is a choice.
static void find_unawaited(const question *q, completion done, wf_gap *result) {
  enum { MAX_ARRIVALS = 4 };
  const wf_notes *notes = wf_notes_of(q->trace, WF_LOG_ARRIVAL, done.thread / WF_WARP_SIZE * WF_WARP_SIZE);
  const wf_note *first = wf_note_after(notes, done.time);
  for (const wf_note *note = first; note && note - first < MAX_ARRIVALS && note <= &WF_LAST(*notes); ++note) {
    const uint32_t *seen = note->phase->seen;
    if ((seen && (seen[q->at.thread] || result->unawaited)) || arrives_too(q, note)) continue;
    result->unawaited = note->phase;
    result->signalled = note->time;
    if (!seen) return;
  }
}

static wf_gap missing_edge(const question *q, completion done) {
  wf_gap result = gap(q, WF_LACK_EDGE, done.thread, done.time, q->at.time);
  uint32_t first = done.thread / WF_WARP_SIZE * WF_WARP_SIZE;
  if (q->at.thread - first < WF_WARP_SIZE) return result;
  for (uint32_t lane = first; lane < first + WF_WARP_SIZE && !result.relay; ++lane) {
    uint32_t known = wf_known_time(q->at.view, lane);
    if (known > done.time) result.relay = known;
  }
  if (result.relay || !q->rules || !q->rules->slice->has_counts) return result;
  result.relay = find_relay_in_block(q, done);
  result.relays_for_warps = result.relay != 0;
  if (!result.relay) find_unawaited(q, done, &result);
  return result;
}

// As in `wgmma(stage); arrive(empty); wait();`, where no barrier after the wait can help.
static bool was_released_in_flight(question *q, uint32_t thread, completion done) {
  if (wf_queue_of(q->first) == WF_QUEUES || done.by_signal || is_pipelined(q)) return false;
  uint32_t released = handover(q, thread);
  return released > q->first->time && released < done.time && is_release(q->trace, released);
}

static wf_gap gap_from(question *q, uint32_t thread) {
  completion done = {thread, q->first->time, .known = true};
  if (wf_queue_of(q->first) == WF_QUEUES || is_pipelined(q))
    done.known = knows_plain_access(q, thread);
  else
    done = find_completion(q, thread);
  if (!done.time || (!done.known && was_released_in_flight(q, thread, done))) return missing_wait(q, thread);
  // Whoever else has seen the signal, the observer can wait for it too.
  if (!done.known && done.by_signal) return with_signal(q, missing_edge(q, done), next_signal(q, thread));
  if (!done.known) return missing_edge(q, done);
  if (!q->second) return (wf_gap){0};
  if (q->first->flags & WF_EVENT_WRITES && q->second->op->flags & WF_NON_COHERENT)
    return gap(q, WF_LACK_COHERENCE, thread, q->first->time, q->at.time);
  return is_tensor(q->first) ? missing_tensor_fence(q, done) : missing_proxy_fence(q, done);
}

static uint32_t distance(const wf_trace *trace, const wf_gap *found) {
  if (!found->lack) return 0;
  uint32_t a = found->first_thread, b = found->second_thread;
  return 1 + (a / WF_WARP_SIZE != b / WF_WARP_SIZE) + (a / trace->stride != b / trace->stride);
}

static bool is_excused(const question *q, uint32_t thread) {
  bool both_tiles = q->first->op->code == WF_OP_TILE && q->second && q->second->op->code == WF_OP_TILE;
  return (both_tiles && thread / WF_WARP_SIZE == q->at.thread / WF_WARP_SIZE) || was_cut_since(q, thread);
}

// The gap between the threads that are furthest apart.
static void widen(question *q, wf_touch first, wf_gap *widest) {
  uint32_t size = agent_size(first.event), limit = q->trace->width > q->trace->stride ? 3 : 2;
  const uint16_t *threads = first.event->threads.at + first.first;
  for (uint32_t i = 0; i < first.count && distance(q->trace, widest) < limit; ++i) {
    if (size > 1 && i && threads[i] / size == threads[i - 1] / size) continue;
    wf_gap found = gap_from(q, threads[i]);
    if (!found.lack) continue;
    q->by_itself = true;
    if (distance(q->trace, &found) > distance(q->trace, widest) && !is_excused(q, threads[i]))
      *widest = found;
  }
}

wf_gap wf_find_gap(const wf_rules *rules, const wf_trace *trace, wf_touch first, wf_touch second) {
  wf_gap widest = {0};
  question q = {rules, trace, first.event, second.event, {0}, true};
  // Lanes that run an aligned tensor instruction together are one agent, so the ends of the touch speak for
  // it.
  uint32_t step =
      is_tensor(second.event) || wf_queue_of(second.event) == WF_QUEUE_WGMMA ? WF_WARP_SIZE - 1 : 1;
  for (uint32_t i = 0; i < second.count && distance(trace, &widest) < 2; i += step) {
    uint32_t thread = second.event->threads.at[second.first + i];
    const wf_view *view = second.event->views[thread];
    if (!q.by_itself && view == q.at.view) continue;
    q.at = (observer){thread, second.event->time, view};
    q.by_itself = false;
    widen(&q, first, &widest);
  }
  return widest;
}

wf_gap wf_find_start_gap(const wf_trace *trace, const wf_event *event) {
  uint32_t owner = event->owner * trace->stride;
  for (uint32_t i = 0; i < event->threads.count; ++i) {
    uint32_t thread = event->threads.at[i];
    bool started = count_before(trace, WF_LOG_CLUSTER_WAIT, thread, event->time);
    for (uint32_t other = owner; !started && other < owner + trace->stride; ++other)
      started = wf_known_time(event->views[thread], other);
    if (!started) return (wf_gap){WF_LACK_START, 0, event->time, owner, thread, .pending = 0};
  }
  return (wf_gap){0};
}

// Experts let the owner wait on the mbarrier for each remote arrival, in place of a cluster barrier.
static wf_gap gap_to_exit(question *q, uint32_t thread) {
  const wf_event *event = q->first;
  if (wf_queue_of(event) != WF_QUEUES) return gap_from(q, thread);
  bool awaited = event->phase && event->phase->seen && event->phase->seen[q->at.thread];
  // A store may still be on its way after a relaxed barrier.
  bool stores = event->flags & WF_EVENT_WRITES && !(event->flags & WF_EVENT_MBARRIER);
  if (awaited || (!stores && cluster_barrier_between(q, thread, event->time)) ||
      knows(q, thread, event->time))
    return (wf_gap){0};
  return gap(q, WF_LACK_EDGE, thread, event->time, q->at.time);
}

// A block's memory lasts until its last thread exits, so any one of them may be the one that waits.
static wf_gap exit_gap_of(const wf_trace *trace, const wf_event *event, uint32_t thread) {
  wf_gap result = {0};
  uint32_t first = event->owner * trace->stride, own = thread - first < trace->stride ? thread - first : 0;
  for (uint32_t i = 0; i < trace->stride; ++i) {
    uint32_t other = first + (own + i) % trace->stride;
    const wf_notes *exit = wf_notes_of(trace, WF_LOG_EXIT, other);
    if (!exit->count) continue;
    question q = {NULL, trace, event, NULL, {other, exit->at->time, exit->at->view}, false};
    wf_gap found = gap_to_exit(&q, thread);
    if (!found.lack || was_cut_since(&q, thread)) return (wf_gap){0};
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

static bool only_moves(const wf_op *op) { return op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT; }

// A local array is registers once its loops are unrolled, so what is put there is used when it is read back.
static uint32_t use_of(const wf_facts *facts, const wf_op *user, unsigned role, uint32_t *next_read) {
  const wf_object *local = wf_set_next(wf_pointees(facts, user->args[role == WF_VALUE ? WF_ADDRESS : role]),
                                       &facts->program->objects, 0);
  if (!local || local->space != WF_SPACE_PRIVATE) return user->order;
  if (user->args[role] == wf_read_pointer(user)) next_read[local->id] = user->order;
  return user->code == WF_OP_STORE && role == WF_VALUE ? WF_MAX(next_read[local->id], user->order)
                                                       : user->order;
}

// A value with no visible user goes into an instruction that the model leaves out, such as mma.
static uint32_t *find_first_uses(wf_arena *arena, const wf_facts *facts) {
  const wf_program *program = facts->program;
  uint32_t *next_read = WF_NEW_ARRAY(arena, uint32_t, program->objects.count);
  uint32_t *first = WF_NEW_ARRAY(arena, uint32_t, program->ops.count);
  for (uint32_t b = program->blocks.count; b-- > 0;) {
    const wf_ops *ops = &program->blocks.at[b]->ops;
    for (uint32_t i = ops->count; i-- > 0;)
      for (unsigned k = 0; k < WF_ROLES; ++k) {
        const wf_op *user = ops->at[i], *value = user->args[k];
        if (value) first[value->id] = only_moves(user) ? first[user->id] : use_of(facts, user, k, next_read);
      }
    for (uint32_t i = ops->count; i-- > 1;)
      if (ops->at[i]->instruction == ops->at[i - 1]->instruction)
        first[ops->at[i - 1]->id] = WF_MAX(first[ops->at[i - 1]->id], first[ops->at[i]->id]);
  }
  return first;
}

wf_rules wf_make_rules(wf_arena *arena, const wf_slice *slice, bool strict) {
  return (wf_rules){slice, strict, strict, slice->has_async ? find_first_uses(arena, slice->facts) : NULL};
}
