// Which pairs of accesses can never race, for all arguments and data. A pair that stays open is no finding:
// every limit ends in "unknown", and it is for a sample to show that two threads really meet.
#ifndef WF_PROVE_PROVER_H
#define WF_PROVE_PROVER_H

#include "analysis/points_to.h"
#include "support/map.h"

typedef struct wf_claim {
  // Zeros quantify over every block that the facts allow.
  unsigned block[3];
  wf_object_set objects;        // whose accesses are compared
  const uint64_t *pool_offsets; // by object id, or null; see WF_NOT_POOLED
  bool trusts_subscripts;       // a loaded index stays inside its own dimension of an array
  bool wants_witnesses;
  bool wants_powers_of_two; // for their arguments
} wf_claim;

typedef struct wf_input_choice {
  const wf_op *input;
  uint64_t value;
} wf_input_choice;

typedef struct wf_loop_run {
  const wf_loop *loop;
  uint64_t trips;
} wf_loop_run;

// Inputs under which an open pair seems to meet.
typedef struct wf_witness {
  WF_VEC(wf_input_choice) inputs;
  WF_VEC(wf_loop_run) runs; // how far loops must have run by then
  bool is_shift;            // one argument moves the two addresses apart, and scales neither
} wf_witness;

typedef struct wf_open_pair {
  const wf_op *first, *second;
  bool crosses_warps;
  const wf_witness *witness; // or null
} wf_open_pair;

typedef struct wf_proof {
  const char *obstacle; // why nothing at all was proved, or null
  WF_VEC(wf_open_pair) open;
  wf_map index;
  uint64_t steps;
} wf_proof;

// Runs on the program as it is now, planned repairs included.
wf_proof wf_prove(wf_arena *arena, const wf_facts *facts, const wf_claim *claim);

static inline bool wf_is_proved(const wf_proof *proof) { return !proof->obstacle && !proof->open.count; }
// Whether only lanes of one warp can race in these two accesses.
bool wf_is_within_warp(const wf_proof *proof, const wf_op *a, const wf_op *b);

#endif
