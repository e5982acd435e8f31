// Where paths meet within one iteration of each loop. Post-dominance does not tell: a block can post-dominate
// another and yet be skipped by a `continue`.
#ifndef WF_ANALYSIS_JOINS_H
#define WF_ANALYSIS_JOINS_H

#include "ir/program.h"

typedef struct wf_joins {
  // By block: where all paths from it meet, if a back edge is taken to lead to its loop's exits. Null for the
  // end.
  const wf_block **of;
  wf_blocks *exits;     // by loop: the blocks outside that it branches to
  bool has_hidden_exit; // inline PTX can end a thread where the graph shows no way out
} wf_joins;

wf_joins wf_find_joins(wf_arena *arena, const wf_program *program);
// Whether a thread at `from` is sure to get to `block`, and in this iteration of any loop around both.
bool wf_always_reaches(const wf_joins *joins, const wf_block *from, const wf_block *block);

static inline bool wf_goes_back(const wf_block *from, const wf_block *to) { return to->index <= from->index; }

#endif
