#include "machine/overruns.h"

const wf_bound *wf_broken_bound(const wf_machine *m, const wf_address_form *form, wf_threads threads,
                                uint64_t *room) {
  WF_EACH (bound, form->bounds) {
    const uint64_t *indices = wf_gather(m, bound->index, threads, room);
    bool leaves = false;
    for (uint32_t i = 0; i < threads.count; ++i) leaves |= indices[i] == bound->length;
    if (leaves) return bound;
  }
  return NULL;
}

// In `bins[digit * 128 + t]` each thread has a column, and there are only so many.
static bool leaves_table(const wf_spread *spread, wf_location at, uint32_t local) {
  return spread->rows && !at.object->dynamic && spread->pitch * spread->rows == at.object->size &&
         at.offset == (int64_t)spread->pitch && local >= WF_WARP_SIZE && local <= spread->pitch;
}

void wf_blame_block(wf_machine *m, wf_overruns *overruns, wf_location at, bool is_inside, wf_threads alone) {
  uint32_t local = alone.at[0] % m->stride;
  const wf_bound *bound = wf_broken_bound(m, overruns->form, alone, &(uint64_t){0});
  unsigned depends = wf_depends(m->facts, overruns->request->pointer),
           control = wf_control_of(m->facts, overruns->op);
  if (bound || leaves_table(overruns->spread, at, local))
    depends &= WF_ON_THREAD | WF_ON_SHAPE;
  else if (is_inside)
    return;
  // Where lanes of the first warp leave an array under a guard, the sampled bound is too large, or the value
  // is not used.
  bool guarded = control & WF_ON_INPUT, only_reads = !(overruns->request->flags & WF_EVENT_WRITES);
  bool is_early = m->launch->block[1] == 1 && !(depends & WF_ON_SHAPE) && local < WF_WARP_SIZE;
  overruns->are_excused |= is_early && (guarded || (only_reads && control & WF_ON_THREAD));
  if (overruns->are_excused || depends & (WF_ON_ARGUMENT | WF_ON_DATA) ||
      (depends & WF_ON_ITERATION && guarded))
    return;
  if (!local && !(depends & WF_ON_SHAPE)) return;
  wf_end(m, WF_END_OVERRUN, local);
}
