// Forward propagation of sets of threads. A branch on a lifelong value parts its set, and any other passes
// all of it to each arm:
//
//   if (warp == 1 && rank == 0)        warp 1 of the first block
//     for (k = 0; k < n; ++k)          the same
//       if (elect_one()) commit();     its first lane
#include "analysis/crews.h"

#include "analysis/thread_values.h"
#include "ir/compute.h"

enum { MAX_DEPTH = 128 };

static uint32_t size_of(const wf_crews *self) { return self->ranks * self->threads; }

static const uint64_t *values_of(const wf_crews *self, const wf_op *op, unsigned depth);

// Returns false unless the rank gives the special register's value.
static bool rank_value(const wf_crews *self, wf_special special, uint32_t rank, uint64_t *value) {
  if (special == WF_RANK)
    *value = rank;
  else if (special == WF_CLUSTER_SIZE)
    *value = self->ranks;
  else if (special >= WF_RANK_X && special <= WF_RANK_Z)
    *value = wf_coordinate(self->cluster, rank, special - WF_RANK_X);
  else if (special >= WF_CLUSTER_SIZE_X && special <= WF_CLUSTER_SIZE_Z)
    *value = self->cluster[special - WF_CLUSTER_SIZE_X];
  else
    return false;
  return true;
}

// elect.sync is lowered to the first lane of a vote that all the lanes of its mask win.
static bool is_election(const wf_op *op) {
  if (op->code != WF_OP_CTZ || op->args[0]->code != WF_OP_BALLOT) return false;
  const wf_op *vote = op->args[0]->args[WF_VALUE], *mask = op->args[0]->args[WF_MASK];
  return wf_is_constant(vote) && vote->number && wf_is_constant(mask) && mask->number;
}

static bool fill_leaf(const wf_crews *self, const wf_op *op, uint64_t *values) {
  const uint64_t *by_thread = wf_values_by_thread(self->uniformity, op);
  for (uint32_t i = 0; i < size_of(self); ++i) {
    if (by_thread)
      values[i] = by_thread[i % self->threads];
    else if (is_election(op))
      values[i] = (uint64_t)__builtin_ctzll(op->args[0]->args[WF_MASK]->number);
    else if (op->code != WF_OP_SPECIAL || !rank_value(self, op->variant, i / self->threads, &values[i]))
      return false;
  }
  return true;
}

// Each thread must find the same value on all the ways that it can come.
static bool fill_phi(const wf_crews *self, const wf_op *phi, uint64_t *values, unsigned depth) {
  wf_crew filled = {0};
  for (uint32_t way = 0; way < phi->block->predecessors.count; ++way) {
    const wf_crew *crew = &self->of_blocks[phi->block->predecessors.at[way]->index];
    if (!wf_has_members(crew)) continue;
    const uint64_t *incoming = values_of(self, phi->incoming[way], depth);
    if (!incoming) return false;
    for (uint32_t rank = 0; rank < self->ranks; ++rank)
      WF_EACH_MEMBER (thread, &crew->in[rank]) {
        const uint32_t i = rank * self->threads + thread;
        if (wf_has_thread(&filled.in[rank], thread) && values[i] != incoming[i]) return false;
        wf_add_thread(&filled.in[rank], thread);
        values[i] = incoming[i];
      }
  }
  return true;
}

// As in `__shfl_sync(~0u, (threadIdx.x - 128) / 32, 0)`.
static bool fill_broadcast(const wf_crews *self, const wf_op *op, uint64_t *values, unsigned depth) {
  const wf_op *lane = op->args[WF_SOURCE], *clamp = op->args[WF_COUNT];
  const bool spans_warp = wf_is_constant(clamp) && clamp->number == WF_WARP_SIZE - 1;
  if (op->variant != WF_SHUFFLE_INDEX || op->flags & WF_VALIDITY || !spans_warp || !wf_is_constant(lane) ||
      lane->number)
    return false;
  const uint64_t *offered = values_of(self, op->args[WF_VALUE], depth);
  for (uint32_t i = 0; offered && i < size_of(self); ++i)
    values[i] = offered[i - i % self->threads % WF_WARP_SIZE];
  return offered != NULL;
}

static bool fill_result(const wf_crews *self, const wf_op *op, uint64_t *values, unsigned depth) {
  const uint64_t *in[3] = {0};
  for (unsigned k = 0; k < 3 && op->args[k]; ++k) {
    in[k] = values_of(self, op->args[k], depth);
    if (!in[k]) return false;
  }
  for (uint32_t i = 0; in[0] && i < size_of(self); ++i)
    values[i] =
        wf_compute(op->code, op->bits, op->variant, in[0][i], in[1] ? in[1][i] : 0, in[2] ? in[2][i] : 0);
  return in[0] != NULL;
}

static const uint64_t *values_of(const wf_crews *self, const wf_op *op, unsigned depth) {
  if (self->tried[op->id] || depth > MAX_DEPTH) return self->values[op->id];
  self->tried[op->id] = true;
  if (op->guard || (op->incoming && wf_is_header(op->block))) return NULL;
  wf_arena scratch = {0};
  uint64_t *values = WF_NEW_ARRAY(&scratch, uint64_t, size_of(self));
  bool is_lifelong = fill_leaf(self, op, values);
  if (!is_lifelong && op->incoming) is_lifelong = fill_phi(self, op, values, depth + 1);
  if (!is_lifelong && op->code == WF_OP_SHUFFLE) is_lifelong = fill_broadcast(self, op, values, depth + 1);
  if (!is_lifelong && wf_is_arithmetic(op->code) && !wf_is_estimated(op->code))
    is_lifelong = fill_result(self, op, values, depth + 1);
  if (is_lifelong) self->values[op->id] = wf_copy(self->arena, values, size_of(self) * sizeof *values);
  wf_arena_free(&scratch);
  return self->values[op->id];
}

const uint64_t *wf_lifelong_values(const wf_crews *crews, const wf_op *op) {
  return op && op->id < crews->uniformity->facts->count ? values_of(crews, op, 0) : NULL;
}

wf_crew wf_members_with(const wf_crews *crews, const wf_crew *crew, const uint64_t *values, uint64_t wanted) {
  wf_crew chosen = {0};
  for (uint32_t rank = 0; rank < crews->ranks; ++rank)
    WF_EACH_MEMBER (thread, &crew->in[rank])
      if (values[rank * crews->threads + thread] == wanted) wf_add_thread(&chosen.in[rank], thread);
  return chosen;
}

wf_crew wf_crew_of(const wf_crews *crews, const wf_op *op) {
  const wf_crew *crew = &crews->of_blocks[op->block->index];
  const uint64_t *guard = wf_lifelong_values(crews, op->guard);
  return guard ? wf_members_with(crews, crew, guard, 1) : *crew;
}

static void pass_on(const wf_crews *self, const wf_block *block) {
  const wf_crew *crew = &self->of_blocks[block->index];
  const uint64_t *choice = wf_lifelong_values(self, wf_terminator(block)->args[WF_VALUE]);
  for (uint32_t way = 0; way < block->successors.count; ++way) {
    const wf_crew taking = choice ? wf_members_with(self, crew, choice, way) : *crew;
    wf_crew *next = &self->of_blocks[block->successors.at[way]->index];
    for (uint32_t rank = 0; rank < self->ranks; ++rank)
      next->in[rank] = wf_union_of(&next->in[rank], &taking.in[rank]);
  }
}

const wf_crews *wf_find_crews(wf_arena *arena, const wf_uniformity *uniformity, const unsigned cluster[3]) {
  const wf_facts *facts = uniformity->facts;
  wf_crews *self = WF_NEW(arena, wf_crews);
  *self = (wf_crews){.arena = arena,
                     .uniformity = uniformity,
                     .cluster = {cluster[0], cluster[1], cluster[2]},
                     .ranks = wf_volume(cluster),
                     .threads = wf_thread_count(uniformity),
                     .of_blocks = WF_NEW_ARRAY(arena, wf_crew, facts->program->blocks.count),
                     .values = WF_NEW_ARRAY(arena, const uint64_t *, facts->count),
                     .tried = WF_NEW_ARRAY(arena, bool, facts->count)};
  for (uint32_t rank = 0; rank < self->ranks; ++rank)
    self->of_blocks->in[rank] = wf_first_threads(self->threads);
  // A back edge brings nobody new.
  WF_EACH (block, facts->program->blocks) pass_on(self, *block);
  return self;
}
