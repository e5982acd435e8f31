// Which values and paths one launch settles. A run of that launch computes those exactly; all else in it is a
// sample, and the kinds of doubt say how far from a fact.
#ifndef WF_ANALYSIS_CERTAINTY_H
#define WF_ANALYSIS_CERTAINTY_H

#include "analysis/slice.h"

typedef enum wf_doubt_kind {
  WF_DOUBT_TRIPS = 1 << 0,  // exact, in an iteration that may never come
  WF_DOUBT_LATER = 1 << 1,  // exact in the first iteration only
  WF_DOUBT_SIZE = 1 << 2,   // arithmetic on arguments that the launch leaves open
  WF_DOUBT_BOUND = 1 << 3,  // whether an index is below such a size
  WF_DOUBT_DATUM = 1 << 4,  // a function of one element of an input array
  WF_DOUBT_CHOICE = 1 << 5, // follows from how one test of such elements comes out
  WF_DOUBT_ANY = 1 << 6,
  WF_DOUBT_OF_LOOPS = WF_DOUBT_TRIPS | WF_DOUBT_LATER,
} wf_doubt_kind;

typedef struct wf_doubt {
  uint8_t kinds; // of wf_doubt_kind; zero for a fact
  uint64_t test; // identifies the function or the test of an element, or zero
} wf_doubt;

typedef struct wf_certainty {
  const wf_slice *slice;
  const wf_facts *facts;
  const wf_known_launch *launch; // or null
  bool knows_block;
  wf_doubt *values;   // by op id
  wf_doubt *control;  // by block index
  wf_doubt *joins;    // by block index: of the branches whose paths meet there
  wf_doubt *exits;    // by loop id
  wf_doubt *contents; // by object id, for stack and shared objects
  wf_object_set written;
} wf_certainty;

wf_certainty *wf_analyse_certainty(wf_arena *arena, const wf_slice *slice, const wf_known_launch *launch,
                                   bool knows_block);
// For a loop that a run has cut short.
void wf_doubt_loop(wf_certainty *self, const wf_loop *loop);

wf_doubt wf_both_doubts(wf_doubt a, wf_doubt b);
// Of one of an operation's operands, which may be null, where the operation uses it.
wf_doubt wf_doubt_of(const wf_certainty *self, const wf_op *user, const wf_op *operand);
// Of whether an operation runs.
wf_doubt wf_doubt_of_running(const wf_certainty *self, const wf_op *op);

// Whether the launch leaves open how often a loop runs.
static inline bool wf_is_loose(const wf_certainty *self, const wf_loop *loop) {
  return self->exits[loop->id].kinds & ~WF_DOUBT_OF_LOOPS;
}

// Whether a block ends in the test of a loop such as `for (k = 0; k < n; ++k)`, with one n for all threads.
// Its body is dead code unless the first iteration runs.
bool wf_counts_iterations(const wf_certainty *self, const wf_block *block);

#endif
