// Time, notes and knowledge.
#include "machine/machine.h"

uint32_t wf_now(wf_machine *m) {
  if (!m->time) {
    m->time = m->trace->moments.count;
    WF_PUSH(m->arena, m->trace->moments, m->moment);
  }
  return m->time;
}

void wf_end(wf_machine *m, wf_ending ending, uint32_t detail) {
  if (m->trace->ending != WF_END_DONE) return;
  m->trace->ending = ending;
  m->trace->ended_at = m->moment.op;
  m->trace->detail = detail;
}

void wf_add_fault(wf_machine *m, const wf_op *op, const char *text) {
  WF_EACH (fault, m->trace->faults)
    if (fault->op == op) return;
  WF_PUSH(m->arena, m->trace->faults, (wf_fault){op, text});
}

void wf_add_note(wf_machine *m, unsigned log, uint32_t thread, wf_note note) {
  wf_notes **notes = &m->trace->logs[log];
  if (!*notes) *notes = WF_NEW_ARRAY(m->arena, wf_notes, m->width);
  note.time = wf_now(m);
  WF_PUSH(m->arena, (*notes)[thread], note);
}

void wf_set_view(wf_machine *m, uint32_t thread, const wf_view *view) {
  if (m->views[thread] != view) m->frozen_views = NULL;
  m->views[thread] = view;
}

void wf_release_thread(wf_machine *m, wf_channel *channel, uint32_t thread) {
  wf_release(m->arena, m->width, channel, m->views[thread], thread, wf_now(m));
}

void wf_release_fenced(wf_machine *m, wf_channel *channel, uint32_t thread) {
  const wf_notes *fences = wf_notes_of(m->trace, WF_LOG_FENCE + WF_FENCE_MEMORY, thread);
  if (fences->count)
    wf_release(m->arena, m->width, channel, WF_LAST(*fences).view, thread, WF_LAST(*fences).time);
}

void wf_acquire_thread(wf_machine *m, wf_acquirer *cache, const wf_channel *channel, uint32_t thread) {
  const wf_view *view = m->views[thread];
  uint32_t block = thread / m->stride;
  if (!channel->times) return;
  if (cache->channel != channel || cache->before != view || cache->block != block) {
    wf_view *after = wf_acquire(m->arena, m->width, view, channel);
    after->made_at = m->trace->moments.count;
    after->settled = UINT32_MAX;
    for (uint32_t i = wf_volume(m->launch->block); i-- > 0;)
      after->settled = WF_MIN(after->settled, after->times[block * m->stride + i]);
    *cache = (wf_acquirer){channel, view, after, block};
    m->trace->steps += m->width / 4;
  }
  wf_set_view(m, thread, cache->after);
}

wf_threads wf_new_threads(wf_machine *m, uint32_t capacity) {
  return (wf_threads){WF_NEW_ARRAY(m->arena, uint16_t, capacity), 0};
}
