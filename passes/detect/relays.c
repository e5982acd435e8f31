// What else is known where an edge is missing: who signalled in the first thread's stead, and what the second
// could have waited for.
//
//   x = s[lane];  if (lane == 0) arrive(empty);     lane 0 is a relay for lanes that it has not met
#include "detect/question.h"

#include "support/math.h"

// When another thread of the block released, in the same iteration, what `done` has used; or zero.
static uint32_t find_relay_in_block(const wf_question *q, wf_completion done) {
  const wf_trace *trace = q->trace;
  const wf_moment from = trace->moments.at[done.time];
  const wf_flow *flow = &q->rules->slice->facts->flow;
  uint32_t first = done.thread / trace->stride * trace->stride, previous = 0;
  for (uint32_t thread = first; thread < first + trace->stride; ++thread) {
    uint32_t known = wf_known_time(q->at.view, thread);
    if (!known || known == previous) continue;
    previous = known;
    if (!wf_is_bare_release(trace, known)) continue;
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
static bool arrives_too(const wf_question *q, const wf_note *arrival) {
  enum { MAX_SEARCH = 32 };
  const wf_notes *own = wf_notes_of(q->trace, WF_LOG_ARRIVAL, q->at.thread / WF_WARP_SIZE * WF_WARP_SIZE);
  for (uint32_t i = 0; i < WF_MIN(own->count, MAX_SEARCH); ++i)
    if (q->trace->moments.at[own->at[i].time].op == q->trace->moments.at[arrival->time].op) return true;
  return false;
}

// The next arrival on a phase that the observer ought to wait for. One that it does wait for serves another
// buffer, as does one that others wait for, if there is a choice.
static void find_unawaited(const wf_question *q, wf_completion done, wf_gap *result) {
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

wf_gap wf_missing_edge(const wf_question *q, wf_completion done) {
  wf_gap result = wf_gap_of(q, WF_LACK_EDGE, done.thread, done.time, q->at.time);
  uint32_t first = done.thread / WF_WARP_SIZE * WF_WARP_SIZE;
  if (q->at.thread - first < WF_WARP_SIZE) return result;
  const bool has_news = q->at.view && q->at.view->made_at > done.time;
  for (uint32_t lane = first; has_news && lane < first + WF_WARP_SIZE && !result.relay; ++lane) {
    uint32_t known = wf_known_time(q->at.view, lane);
    if (known > done.time) result.relay = known;
  }
  if (result.relay || !q->rules || !q->rules->slice->has_counts) return result;
  result.relay = find_relay_in_block(q, done);
  result.relays_for_warps = result.relay != 0;
  if (!result.relay) find_unawaited(q, done, &result);
  return result;
}
