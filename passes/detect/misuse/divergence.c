// A block barrier that some threads skip on their way to another:
//
//   if (t < 64) __syncthreads();      the first two warps meet the others, which are at the next line
//   __syncthreads();                  and then come here, a barrier behind
//
// Roles that each have a barrier of their own, and groups that run a barrier apart on purpose, pass equally
// many in the end. Threads that exit meet nobody.
#include "detect/misuse/audit.h"

enum { MAX_MISMATCHES = 16 };

// Two threads that met from different places. The first is the one that is behind.
typedef struct mismatch {
  wf_moment behind, ahead;
  uint32_t laggard, skipper;
  bool is_followed; // the laggard came to where the skipper had been
  bool rests_on_bound;
} mismatch;

typedef struct opening {
  wf_moment moment;
  uint32_t thread, phase;
} opening;

struct wf_pairings {
  opening *openings; // by block and id: the first arrival of the latest phase
  uint32_t *passed;  // by thread: how many barriers it has come to
  WF_VEC(mismatch) mismatches;
};

static void add_mismatch(wf_audit *self, opening a, opening b) {
  struct wf_pairings *pairings = self->pairings;
  if (wf_compare_moments(a.moment, b.moment) > 0) {
    add_mismatch(self, b, a);
    return;
  }
  WF_EACH (known, pairings->mismatches)
    if (known->behind.op == a.moment.op && known->ahead.op == b.moment.op) return;
  if (pairings->mismatches.count < MAX_MISMATCHES)
    WF_PUSH(self->arena, pairings->mismatches,
            (mismatch){a.moment, b.moment, a.thread, b.thread, false, self->has_used_bound});
}

void wf_note_pairing(wf_audit *self, const wf_machine *m, wf_arrival arrival) {
  if (!self->pairings) {
    self->pairings = WF_NEW(self->arena, struct wf_pairings);
    size_t barriers = (size_t)m->blocks * WF_BARRIER_IDS;
    self->pairings->openings = WF_NEW_ARRAY(self->arena, opening, barriers);
    self->pairings->passed = WF_NEW_ARRAY(self->arena, uint32_t, m->width);
  }
  struct wf_pairings *pairings = self->pairings;
  ++pairings->passed[arrival.thread];
  WF_EACH (known, pairings->mismatches)
    known->is_followed |= known->laggard == arrival.thread && known->ahead.op == arrival.op;
  opening *first = &pairings->openings[(size_t)arrival.thread / m->stride * WF_BARRIER_IDS + arrival.barrier];
  const opening own = {m->moment, arrival.thread, arrival.phase};
  if (!first->moment.op || first->phase != arrival.phase)
    *first = own;
  else if (!self->has_parted && wf_compare_moments(first->moment, own.moment))
    add_mismatch(self, *first, own);
}

void wf_check_pairings(wf_audit *self, const wf_trace *trace) {
  const struct wf_pairings *pairings = self->pairings;
  if (!pairings || trace->ending != WF_END_DONE || trace->broken_assumptions) return;
  WF_EACH (found, pairings->mismatches) {
    if (!found->is_followed || pairings->passed[found->laggard] <= pairings->passed[found->skipper]) continue;
    wf_misuse misuse = {.rule = WF_RULE_DIVERGENT_BARRIER,
                        .op = found->behind.op,
                        .other = found->ahead.op,
                        .thread = wf_audited_thread(self, found->laggard),
                        .other_thread = wf_audited_thread(self, found->skipper)};
    wf_add_misuse(self, misuse, "%s%s waits at this barrier, which %s skips on its way to the one",
                  found->rests_on_bound ? "when only some threads pass the bounds check, " : "",
                  misuse.thread, misuse.other_thread);
  }
}
