// A forward pass over sets of threads. At each branch a thread is decided, if its index alone gives its way,
// or else undecided. A branch matters to a block only if an undecided thread can come there:
//
//   if (warp == 0 && elect()) produce();    warp 0 is undecided at the second test
//   else if (warp >= 4) consume();          but does not come here, so this role is exact
#include "analysis/audiences.h"

#include "analysis/thread_values.h"
#include "support/math.h"

enum { UNDECIDED = -1, MAX_DEPTH = 6 };

typedef struct block_state {
  wf_thread_set undecided; // at its branch
  wf_thread_set joining;   // undecided at a branch whose paths join here
  wf_thread_set unsure;    // whether they come depends on the way that they took
  wf_thread_set *leaving;  // by successor: those that may go there
} block_state;

typedef struct analysis {
  const wf_uniformity *result;
  wf_arena arena;
  block_state *blocks;
} analysis;

static wf_thread_set threads_on_edge(const analysis *self, const wf_block *from, const wf_block *to) {
  wf_thread_set threads = {0};
  for (uint32_t i = 0; i < from->successors.count; ++i)
    if (from->successors.at[i] == to) threads = wf_union_of(&threads, &self->blocks[from->index].leaving[i]);
  return threads;
}

static int64_t value_in(const analysis *self, const wf_op *op, uint32_t thread, unsigned depth);

// As in `warp == 0 && elect()`, where most threads can only come by the edge that brings `false`.
static int64_t value_of_phi(const analysis *self, const wf_op *phi, uint32_t thread, unsigned depth) {
  int64_t value = UNDECIDED;
  for (uint32_t i = 0; i < phi->block->predecessors.count; ++i) {
    const wf_thread_set coming = threads_on_edge(self, phi->block->predecessors.at[i], phi->block);
    if (!wf_has_thread(&coming, thread)) continue;
    int64_t own = value_in(self, phi->incoming[i], thread, depth);
    if (own == UNDECIDED || (value != UNDECIDED && own != value)) return UNDECIDED;
    value = own;
  }
  return value;
}

// A small value in one thread, if its index decides it.
static int64_t value_in(const analysis *self, const wf_op *op, uint32_t thread, unsigned depth) {
  const uint64_t *values = wf_values_by_thread(self->result, op);
  if (values) return values[thread] <= INT32_MAX ? (int64_t)values[thread] : UNDECIDED;
  if (!depth-- || !(wf_depends(self->result->facts, op) & WF_ON_THREAD)) return UNDECIDED;
  if (op->incoming) return wf_is_header(op->block) ? UNDECIDED : value_of_phi(self, op, thread, depth);
  bool is_logic = op->bits == 1 && (op->code == WF_OP_AND || op->code == WF_OP_OR || op->code == WF_OP_XOR);
  if (!is_logic && op->code != WF_OP_ZEXT && op->code != WF_OP_EQ && op->code != WF_OP_NE) return UNDECIDED;
  int64_t a = value_in(self, op->args[0], thread, depth);
  if (op->code == WF_OP_ZEXT) return a == UNDECIDED ? a : (int64_t)((uint64_t)a & wf_low_mask(op->bits));
  int64_t b = value_in(self, op->args[1], thread, depth);
  if (op->code == WF_OP_AND && (!a || !b)) return 0;
  if (op->code == WF_OP_OR && (a == 1 || b == 1)) return 1;
  if (a == UNDECIDED || b == UNDECIDED) return UNDECIDED;
  if (op->code == WF_OP_AND || op->code == WF_OP_OR) return a;
  return (a == b) == (op->code == WF_OP_EQ);
}

static void send_on(analysis *self, const wf_block *block) {
  block_state *state = &self->blocks[block->index];
  const wf_thread_set *threads = &wf_audience_of(self->result, block)->threads;
  const wf_op *condition = wf_terminator(block)->args[WF_VALUE];
  state->leaving = WF_NEW_ARRAY(&self->arena, wf_thread_set, block->successors.count);
  state->undecided = *threads;
  if (wf_depends(self->result->facts, condition) & WF_ON_THREAD)
    WF_EACH_MEMBER (thread, threads) {
      int64_t way = value_in(self, condition, thread, MAX_DEPTH);
      if (way == UNDECIDED || way >= block->successors.count) continue;
      wf_add_thread(&state->leaving[way], thread);
      wf_remove_thread(&state->undecided, thread);
    }
  for (uint32_t i = 0; i < block->successors.count; ++i)
    state->leaving[i] = wf_union_of(&state->leaving[i], &state->undecided);
  WF_EACH (join, wf_flow_of(self->result->flow, block)->joins) {
    wf_thread_set *joining = &self->blocks[(*join)->index].joining;
    *joining = wf_union_of(joining, &state->undecided);
  }
}

// An undecided thread is sure to come to a join only if it comes by every edge.
static void gather_threads(const analysis *self, const wf_block *block) {
  wf_thread_set *threads = &self->result->audiences[block->index].threads;
  block_state *state = &self->blocks[block->index];
  wf_thread_set by_all = state->joining;
  WF_EACH (from, block->predecessors) {
    if ((*from)->index >= block->index) continue;
    const wf_thread_set coming = threads_on_edge(self, *from, block);
    const wf_thread_set unsure = wf_intersection_of(&coming, &self->blocks[(*from)->index].unsure);
    *threads = wf_union_of(threads, &coming);
    state->unsure = wf_union_of(&state->unsure, &unsure);
    by_all = wf_intersection_of(&by_all, &coming);
  }
  for (unsigned i = 0; i < WF_MAX_WARPS; ++i)
    state->unsure.lanes[i] |= threads->lanes[i] & state->joining.lanes[i] & ~by_all.lanes[i];
}

static void heed_branch(const analysis *self, const wf_block *branch, const wf_block *block) {
  wf_audience *audience = &self->result->audiences[block->index];
  if (branch->index < block->index) {
    // Threads leave a loop in different iterations, whatever decides it.
    const wf_thread_set *undecided = wf_flow_of(self->result->flow, branch)->left
                                         ? &wf_audience_of(self->result, branch)->threads
                                         : &self->blocks[branch->index].undecided;
    if (!wf_threads_meet(undecided, &audience->threads)) return;
    audience->exact &= wf_is_subset(&audience->threads, undecided);
  }
  audience->role_level = WF_MIN(audience->role_level, self->result->levels[wf_terminator(branch)->id]);
}

static void find_audience(const analysis *self, const wf_block *block) {
  const wf_flow *flow = self->result->flow;
  const wf_flow_node *node = wf_flow_of(flow, block);
  wf_audience *audience = &self->result->audiences[block->index];
  wf_thread_set *unsure = &self->blocks[block->index].unsure;
  if (block->predecessors.count > 1 && wf_flow_of(flow, node->dominator)->post_dominator == block &&
      !flow->kept) {
    audience->threads = wf_audience_of(self->result, node->dominator)->threads;
    *unsure = self->blocks[node->dominator->index].unsure;
  } else {
    gather_threads(self, block);
  }
  audience->exact = !wf_has_threads(unsure);
  audience->role_level = WF_LEVEL_CLUSTER;
  WF_EACH (branch, node->controllers) heed_branch(self, *branch, block);
}

void wf_find_audiences(const wf_uniformity *uniformity) {
  const wf_blocks *blocks = &uniformity->facts->program->blocks;
  analysis self = {.result = uniformity};
  self.blocks = WF_NEW_ARRAY(&self.arena, block_state, blocks->count);
  uniformity->audiences[0].threads = wf_first_threads(wf_thread_count(uniformity));
  uniformity->audiences[0].exact = true;
  WF_EACH (block, *blocks) {
    if ((*block)->index) find_audience(&self, *block);
    send_on(&self, *block);
  }
  wf_arena_free(&self.arena);
}
