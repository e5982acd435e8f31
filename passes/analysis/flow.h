// Dominance, and the region that each branch controls.
#ifndef WF_ANALYSIS_FLOW_H
#define WF_ANALYSIS_FLOW_H

#include "ir/program.h"

typedef struct wf_flow_node {
  wf_block *dominator;      // immediate; null for the entry
  wf_block *post_dominator; // immediate; null when the paths meet only at the exit
  wf_blocks region;         // what runs after this block's branch and before its paths meet again, in order
  wf_blocks joins;          // where paths that left the branch differently come together
  wf_blocks controllers;    // the branches whose regions hold this block, in order
  wf_loop *left;            // the outermost loop that the branch decides to leave, or null
  uint32_t to_exit;         // the successor that starts a shortest path to the exit
} wf_flow_node;

typedef struct wf_flow {
  wf_flow_node *at; // by block index
  const bool *kept;
} wf_flow;

// Edges into blocks that are not `kept` are ignored; null keeps all. Returns false if the regions are too
// many.
bool wf_analyse_flow(wf_arena *arena, const wf_program *program, const bool *kept, wf_flow *flow);

static inline const wf_flow_node *wf_flow_of(const wf_flow *flow, const wf_block *block) {
  return &flow->at[block->index];
}

static inline bool wf_is_kept(const wf_flow *flow, const wf_block *block) {
  return !flow->kept || flow->kept[block->index];
}

bool wf_dominates(const wf_flow *flow, const wf_block *a, const wf_block *b);
bool wf_post_dominates(const wf_flow *flow, const wf_block *a, const wf_block *b);

// Marks, by block index, all that the marked blocks can reach, or that can reach them.
void wf_mark_reachable(const wf_program *program, bool *marks, bool forward);

#endif
