// What holds for each value in every launch: which objects it may point into, and what it depends on.
#ifndef WF_ANALYSIS_POINTS_TO_H
#define WF_ANALYSIS_POINTS_TO_H

#include "analysis/flow.h"

typedef enum wf_dependence {
  WF_ON_THREAD = 1 << 0, // it may differ between the threads that compute it together
  WF_ON_SHAPE = 1 << 1,  // the block's or the cluster's
  WF_ON_BLOCK = 1 << 2,  // the block's index or the grid's size
  WF_ON_ARGUMENT = 1 << 3,
  WF_ON_DATA = 1 << 4, // the contents of memory, or the order of atomics
  WF_ON_ITERATION = 1 << 5,
  WF_ON_RANK = 1 << 6,  // the block's place in its cluster
  WF_ON_KNOWN = 1 << 7, // an argument that the launches in the file fix, so that no sample chooses it
  WF_ON_INPUT = WF_ON_BLOCK | WF_ON_ARGUMENT | WF_ON_DATA,
} wf_dependence;

typedef struct wf_fact {
  wf_object_set objects;
  uint8_t depends; // of wf_dependence; for a branch, its condition's
} wf_fact;

typedef struct wf_facts {
  wf_program *program;
  wf_flow flow;
  uint32_t count;                 // of ops; repairs come later and have no facts
  wf_fact *values;                // by op id
  wf_fact *contents;              // by object id: of all that is stored in it
  wf_object_set *narrow_contents; // by object id: what the 32-bit addresses in it point into
  uint8_t *control;               // by block index: what decides whether it runs
  const wf_block **guards; // by block index: the innermost `if` round it that inputs decide for all threads
  uint8_t *exits;          // by loop id: what decides when it ends
  wf_object_set in_space[WF_SPACE_TENSOR + 1];
} wf_facts;

// Also applies WF_OP_MARK to the objects. Returns null if the control flow is too large.
wf_facts *wf_analyse_facts(wf_arena *arena, wf_program *program);

static inline unsigned wf_depends(const wf_facts *facts, const wf_op *op) {
  return op && op->id < facts->count ? facts->values[op->id].depends : 0;
}

// What decides whether an operation runs.
static inline unsigned wf_control_of(const wf_facts *facts, const wf_op *op) {
  return facts->control[op->block->index] | wf_depends(facts, op->guard);
}

// The objects that a value may point into. Empty for null.
const wf_object_set *wf_pointees(const wf_facts *facts, const wf_op *value);
bool wf_may_point_into(const wf_facts *facts, const wf_op *value, wf_space space);
// Every object that an operation may touch.
wf_object_set wf_objects_touched(const wf_facts *facts, const wf_op *op);
// The objects whose addresses an operation may store.
wf_object_set wf_addresses_stored(const wf_facts *facts, const wf_op *op);
// The objects whose addresses it may hide, so that a later access reaches them without pointing to them.
wf_object_set wf_addresses_lost(const wf_facts *facts, const wf_op *op);
// The pointer through which a plain access or a copy reads or writes, or null if it does not.
const wf_op *wf_read_pointer(const wf_op *op);
const wf_op *wf_written_pointer(const wf_op *op);

#endif
