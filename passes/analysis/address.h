// An address as a sum of scaled terms, so that a loaded index can be told from the rest.
#ifndef WF_ANALYSIS_ADDRESS_H
#define WF_ANALYSIS_ADDRESS_H

#include "analysis/induction.h"
#include "analysis/points_to.h"

// Contributes scale * factor * value.
typedef struct wf_term {
  const wf_op *value;
  const wf_op *factor; // the same in all threads, or null
  const wf_op *limit;  // the same in all threads, and above the value; or null
  int64_t scale;
  bool is_signed;
  int64_t low, high; // of the value, where the access runs
  uint64_t length;   // of the array that it indexes directly, or zero
  bool is_stated;    // the source gives it that range
} wf_term;

// A function of the thread index that must stay below its array's length.
typedef struct wf_bound {
  const wf_op *index;
  uint64_t length;
} wf_bound;

typedef struct wf_address_form {
  WF_VEC(wf_term) loaded; // the terms that depend on data
  WF_VEC(wf_bound) bounds;
  const wf_op *row; // the start of the row or struct that the thread's index picks from an array, or null
  uint64_t row_bytes;
  const wf_op *array; // the start of the array, among those carved out of the object, that is being indexed
} wf_address_form;

wf_address_form wf_decompose_address(wf_arena *arena, const wf_facts *facts, const wf_op *access,
                                     const wf_op *address);

// The arguments, block indices and block-wide loads that a value is computed from.
wf_ops wf_inputs_of(wf_arena *arena, const wf_facts *facts, const wf_op *value);
bool wf_is_input(const wf_facts *facts, const wf_op *op);

#endif
