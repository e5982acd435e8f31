// Computed here and not by LLVM, because placement asks about a graph with the early exits cut off.
#include "analysis/flow.h"

enum { MAX_REGION_ENTRIES = 1 << 23 };

typedef struct analysis {
  wf_arena *arena;
  const wf_program *program;
  wf_flow *flow;
  uint32_t *rank;   // distance order from the exit; zero for a block that is not kept
  bool *exits;      // has an edge to the exit
  wf_blocks ranked; // by rank - 1
  uint32_t *stamp;  // the branch that last visited each block, plus one
  wf_block **label; // the successor or join through which that branch reaches it
} analysis;

bool wf_dominates(const wf_flow *flow, const wf_block *a, const wf_block *b) {
  while (b && b->index > a->index) b = flow->at[b->index].dominator;
  return a == b;
}

bool wf_post_dominates(const wf_flow *flow, const wf_block *a, const wf_block *b) {
  while (b && b != a) b = flow->at[b->index].post_dominator;
  return b != NULL;
}

void wf_mark_reachable(const wf_program *program, bool *marks, bool forward) {
  wf_arena arena = {0};
  wf_blocks pending = {0};
  WF_EACH (block, program->blocks)
    if (marks[(*block)->index]) WF_PUSH(&arena, pending, *block);
  while (pending.count) {
    const wf_block *block = pending.at[--pending.count];
    WF_EACH (next, *(forward ? &block->successors : &block->predecessors))
      if (!marks[(*next)->index]) {
        marks[(*next)->index] = true;
        WF_PUSH(&arena, pending, *next);
      }
  }
  wf_arena_free(&arena);
}

static void find_dominators(const analysis *self) {
  wf_flow_node *nodes = self->flow->at;
  WF_EACH (block, self->program->blocks) {
    wf_block *common = NULL;
    WF_EACH (predecessor, (*block)->predecessors) {
      wf_block *other = *predecessor;
      if (other->index >= (*block)->index) continue;
      while (common && common != other)
        if (common->index > other->index)
          common = nodes[common->index].dominator;
        else
          other = nodes[other->index].dominator;
      common = other;
    }
    nodes[(*block)->index].dominator = common;
  }
}

static uint32_t kept_successors(const analysis *self, const wf_block *block) {
  uint32_t count = 0;
  WF_EACH (next, block->successors) count += wf_is_kept(self->flow, *next);
  return count;
}

static void give_rank(analysis *self, wf_block *block) {
  WF_PUSH(self->arena, self->ranked, block);
  self->rank[block->index] = self->ranked.count;
}

// A breadth-first search backwards. A post-dominator is on every path to the exit, so it ranks lower.
static void rank_from(analysis *self, uint32_t next) {
  for (; next < self->ranked.count; ++next) {
    wf_block *block = self->ranked.at[next];
    WF_EACH (predecessor, block->predecessors) {
      if (self->rank[(*predecessor)->index]) continue;
      give_rank(self, *predecessor);
      uint32_t *to_exit = &self->flow->at[(*predecessor)->index].to_exit;
      while ((*predecessor)->successors.at[*to_exit] != block) ++*to_exit;
    }
  }
}

static void rank_blocks(analysis *self) {
  WF_EACH (block, self->program->blocks)
    if (wf_is_kept(self->flow, *block) && !kept_successors(self, *block)) {
      self->exits[(*block)->index] = true;
      give_rank(self, *block);
    }
  rank_from(self, 0);
  // A loop that is never left is given an exit at its latch, so that the branches in its body still meet.
  // Later and outer loops go first.
  for (uint32_t i = self->program->blocks.count; i-- > 0;) {
    wf_block *block = self->program->blocks.at[i];
    if (self->rank[i] || !wf_is_kept(self->flow, block)) continue;
    bool is_latch = false;
    WF_EACH (next, block->successors) is_latch |= (*next)->index <= i && wf_is_kept(self->flow, *next);
    if (!is_latch) continue;
    self->exits[i] = true;
    give_rank(self, block);
    rank_from(self, self->ranked.count - 1);
  }
}

static wf_block *common_post_dominator(const analysis *self, wf_block *a, wf_block *b) {
  while (a && b && a != b)
    if (self->rank[a->index] > self->rank[b->index])
      a = self->flow->at[a->index].post_dominator;
    else
      b = self->flow->at[b->index].post_dominator;
  return a == b ? a : NULL;
}

// Starts from the search tree and moves each block's parent up until it is common to all its successors.
static void find_post_dominators(const analysis *self) {
  wf_flow_node *nodes = self->flow->at;
  WF_EACH (block, self->ranked)
    if (!self->exits[(*block)->index])
      nodes[(*block)->index].post_dominator = (*block)->successors.at[nodes[(*block)->index].to_exit];
  for (bool changed = true; changed;) {
    changed = false;
    WF_EACH (block, self->ranked) {
      wf_block **parent = &nodes[(*block)->index].post_dominator, *common = *parent;
      WF_EACH (next, (*block)->successors)
        if (self->rank[(*next)->index]) common = common_post_dominator(self, common, *next);
      changed |= common != *parent;
      *parent = common;
    }
  }
}

static int compare_blocks(const void *a, const void *b) {
  return (int)(*(wf_block *const *)a)->index - (int)(*(wf_block *const *)b)->index;
}

static void find_region(const analysis *self, wf_block *branch) {
  wf_flow_node *node = &self->flow->at[branch->index];
  for (uint32_t i = 0; i <= node->region.count; ++i)
    WF_EACH (next, (i ? node->region.at[i - 1] : branch)->successors) {
      uint32_t index = (*next)->index;
      if (*next == node->post_dominator || self->stamp[index] == branch->index + 1 ||
          !wf_is_kept(self->flow, *next))
        continue;
      self->stamp[index] = branch->index + 1;
      self->label[index] = NULL;
      WF_PUSH(self->arena, node->region, *next);
      WF_PUSH(self->arena, self->flow->at[index].controllers, branch);
    }
  WF_SORT(node->region, compare_blocks);
  for (wf_loop *loop = branch->loop; loop; loop = loop->parent)
    if (self->stamp[loop->header->index] == branch->index + 1) node->left = loop;
}

static void pass_label(const analysis *self, wf_flow_node *node, wf_block *to, wf_block *label) {
  wf_block **known = &self->label[to->index];
  if (!*known) {
    *known = label;
  } else if (*known != label && (!node->joins.count || WF_LAST(node->joins) != to)) {
    *known = to;
    WF_PUSH(self->arena, node->joins, to);
  }
}

static void find_joins(const analysis *self, const wf_block *branch) {
  wf_flow_node *node = &self->flow->at[branch->index];
  if (node->post_dominator) self->label[node->post_dominator->index] = NULL;
  WF_EACH (next, branch->successors) self->label[(*next)->index] = *next;
  WF_EACH (block, node->region) {
    wf_block *label = self->label[(*block)->index];
    // Threads that leave a loop in different iterations may meet anywhere after it.
    if (node->left && !wf_loop_contains(node->left, *block) && (*block)->predecessors.count > 1 &&
        !wf_is_header(*block))
      WF_PUSH(self->arena, node->joins, *block);
    if ((*block)->index <= branch->index || !label) continue;
    WF_EACH (next, (*block)->successors) {
      bool repeats_inner_loop = (*next)->index <= (*block)->index && (*next)->index > branch->index;
      if (!repeats_inner_loop && wf_is_kept(self->flow, *next)) pass_label(self, node, *next, label);
    }
  }
  if (node->left && node->post_dominator && node->post_dominator->predecessors.count > 1)
    WF_PUSH(self->arena, node->joins, node->post_dominator);
}

bool wf_analyse_flow(wf_arena *arena, const wf_program *program, const bool *kept, wf_flow *flow) {
  uint32_t count = program->blocks.count;
  *flow = (wf_flow){WF_NEW_ARRAY(arena, wf_flow_node, count), kept};
  analysis self = {.arena = arena,
                   .program = program,
                   .flow = flow,
                   .rank = WF_NEW_ARRAY(arena, uint32_t, count),
                   .exits = WF_NEW_ARRAY(arena, bool, count),
                   .stamp = WF_NEW_ARRAY(arena, uint32_t, count),
                   .label = WF_NEW_ARRAY(arena, wf_block *, count)};
  find_dominators(&self);
  rank_blocks(&self);
  find_post_dominators(&self);
  uint64_t entries = 0;
  WF_EACH (block, program->blocks) {
    if (!wf_is_kept(flow, *block) || kept_successors(&self, *block) < 2) continue;
    find_region(&self, *block);
    find_joins(&self, *block);
    entries += flow->at[(*block)->index].region.count;
    if (entries > MAX_REGION_ENTRIES) return false;
  }
  return true;
}
