// Where in the source a statement could stand for an operation that was planned between two instructions.
#ifndef WF_REPORT_BOUNDARIES_H
#define WF_REPORT_BOUNDARIES_H

#include "analysis/points_to.h"
#include "observer/observer.h"
#include "support/map.h"

// The operations of one statement, in one call of its function.
typedef struct wf_extent {
  const wf_statement *statement;
  LLVMValueRef function;
  unsigned call_depth; // zero in the kernel
  const wf_op *first, *last;
} wf_extent;

typedef struct wf_extents {
  const wf_facts *facts;
  WF_VEC(wf_extent) list;
  wf_map innermost; // by operation: its extent's index, plus one
} wf_extents;

// A position is the order of the next operation.
typedef struct wf_window {
  const wf_block *block;
  uint32_t planned, earliest, latest;
  bool needs_whole_block; // of threads, so no call under a thread's own condition may share the statement
} wf_window;

typedef struct wf_statement_gap {
  const wf_extent *extent; // null for none
  bool is_after;
  bool is_else; // after an `if`, as the arm that it lacks
  uint32_t position;
  const char *obstacle; // why a gap that would have served cannot be edited, or null
} wf_statement_gap;

wf_extents wf_find_extents(wf_arena *arena, const wf_facts *facts);
// The gap before or after a statement that runs exactly when the window's block does, and lies in the window:
// in the outermost call, and there the nearest to the planned position.
wf_statement_gap wf_find_statement_gap(const wf_extents *extents, const wf_window *window);
// The `else` that an `if` lacks, for the edge that threads take when its condition fails.
wf_statement_gap wf_find_missing_else(const wf_extents *extents, const wf_op *edge);

#endif
