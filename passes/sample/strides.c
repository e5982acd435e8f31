// Strides by finite differences. Every value is computed for the first thread, and again a step away along
// each axis, with whatever is unknown held at some large number:
//
//   for (int i = t; i < n; i += 64) tile[i / 8][i % 8] = ...;
//
// A thread further on is 4 bytes and an iteration 256, so thread 64 would repeat the work of thread 0.
#include "sample/strides.h"

#include "ir/compute.h"
#include "support/map.h"

#include <stdlib.h>

enum { THREAD = 0, BLOCK = 3, ITERATION = 6 }; // the axes; there is one for each depth of loop
enum { FAR = 1024, UNKNOWN = 4099, MIN_TILE = 4, MAX_POINTS = 128 };

typedef struct prober {
  wf_arena arena;
  const wf_slice *slice;
  unsigned *limits;
  WF_VEC(uint64_t *) points; // the values there, by op id
  wf_map numbers;            // of the points, by axis and step
  const uint64_t *origin;
} prober;

static unsigned axis_of(const wf_loop *loop) { return ITERATION + loop->depth; }

// In `s[t ^ 32 * k]` the counter looks like a stride from the first thread, but only picks a partner.
static bool permutes_threads(const wf_facts *facts, const wf_op *op) {
  const unsigned a = wf_depends(facts, op->args[0]), b = wf_depends(facts, op->args[1]);
  const unsigned both = WF_ON_THREAD | WF_ON_ITERATION;
  return op->code == WF_OP_XOR && (a & both) != both && (b & both) != both && ((a | b) & both) == both;
}

static uint64_t value_of(const prober *self, const uint64_t *at, const wf_op *op, unsigned axis,
                         unsigned step) {
  if (wf_is_constant(op)) return op->number;
  if (op->is_thread_number) return axis == THREAD ? step : 0;
  if (op->code == WF_OP_SPECIAL && op->variant <= WF_THREAD_Z) return axis == op->variant ? step : 0;
  if (op->code == WF_OP_SPECIAL && op->variant >= WF_BLOCK_X && op->variant <= WF_BLOCK_Z)
    return axis == BLOCK + op->variant - (unsigned)WF_BLOCK_X;
  if (op->code == WF_OP_PHI && wf_is_header(op->block) && op->block->predecessors.count == 2) {
    bool advances = axis == axis_of(op->block->loop) && !self->slice->loops[op->block->loop->id].geometric;
    return advances ? self->origin[op->incoming[1]->id] : at[op->incoming[0]->id];
  }
  if (!wf_is_arithmetic(op->code) || op->code == WF_OP_SELECT || op->code == WF_OP_OPAQUE ||
      permutes_threads(self->slice->facts, op))
    return (UNKNOWN + 2 * (op->id % FAR)) & wf_low_mask(op->bits);
  return wf_compute(op->code, op->bits, op->args[0]->bits, at[op->args[0]->id],
                    op->args[1] ? at[op->args[1]->id] : 0, op->args[2] ? at[op->args[2]->id] : 0);
}

static const uint64_t *values_at(prober *self, unsigned axis, unsigned step) {
  const wf_program *program = self->slice->facts->program;
  uint64_t *number = wf_map_slot(&self->arena, &self->numbers, (uint64_t)axis << 32 | step);
  if (*number) return self->points.at[*number - 1];
  uint64_t *at = WF_NEW_ARRAY(&self->arena, uint64_t, program->ops.count);
  WF_PUSH(&self->arena, self->points, at);
  *number = self->points.count;
  WF_EACH (block, program->blocks) {
    WF_EACH (phi, (*block)->phis) at[(*phi)->id] = value_of(self, at, *phi, axis, step);
    WF_EACH (op, (*block)->ops) at[(*op)->id] = value_of(self, at, *op, axis, step);
  }
  return at;
}

static int64_t change(prober *self, const wf_op *op, unsigned axis, unsigned step) {
  return (int32_t)(values_at(self, axis, step)[op->id] - self->origin[op->id]);
}

// Twice as far moves an index about twice as much, and a hash by anything.
static bool grows_steadily(prober *self, const wf_op *op, unsigned axis, int64_t slope) {
  return slope > 0 && llabs(change(self, op, axis, 2 * FAR) - 2 * slope) <= slope / 4;
}

// Keeps the block short of the thread along `axis` that moves the value as far as a step along `other` does.
static void limit(prober *self, const wf_op *op, unsigned axis, unsigned other, int64_t least) {
  const int64_t slope = change(self, op, axis, FAR), stride = change(self, op, other, 1);
  const int64_t thread = grows_steadily(self, op, axis, slope) ? stride * FAR / slope : 0;
  if (thread < least || thread >= self->limits[axis] || self->points.count >= MAX_POINTS) return;
  if (change(self, op, axis, (unsigned)thread) != stride) return;
  // In `sums[k + t / 32]` all the threads before it are one warp, and who numbers warps expects several.
  const bool numbers_groups = other >= ITERATION && !change(self, op, axis, (unsigned)thread - 1);
  if (!numbers_groups) self->limits[axis] = (unsigned)thread;
}

// Under such a branch a stride bounds the threads that take it, and not the block.
static bool selects_threads(const wf_facts *facts, const wf_block *block) {
  WF_EACH (branch, wf_flow_of(&facts->flow, block)->controllers) {
    unsigned depends = wf_depends(facts, wf_terminator(*branch));
    if (depends & WF_ON_THREAD && !(depends & WF_ON_INPUT) && !wf_flow_of(&facts->flow, *branch)->left)
      return true;
  }
  return false;
}

static void limit_by_store(prober *self, const wf_op *store, int64_t least) {
  for (const wf_loop *loop = store->block->loop; loop; loop = loop->parent) {
    const wf_op *test = wf_terminator(loop->header)->args[WF_VALUE];
    bool runs_once = test && change(self, test, axis_of(loop), 1);
    for (unsigned axis = 0; axis < 3 && !runs_once; ++axis)
      limit(self, store->args[WF_ADDRESS], axis, axis_of(loop), least);
  }
}

static void limit_by_tiles(prober *self, const wf_op *op) {
  const wf_op *address = wf_is_access(op->code) && !(op->flags & WF_PART) ? op->args[WF_ADDRESS] : NULL;
  for (unsigned axis = 0; axis < 3; ++axis) {
    limit(self, op, axis, BLOCK + axis, MIN_TILE);
    for (unsigned other = 0; address && other < 3; ++other)
      limit(self, address, axis, THREAD + other, MIN_TILE);
  }
  // A thread's number may reach its addresses by way of a division, or of memory.
  if (change(self, op, THREAD, FAR) == FAR && wf_has_part(self->slice, op, WF_PART_RUNS))
    limit(self, op, THREAD, THREAD + 1, MIN_TILE);
}

void wf_limit_by_strides(const wf_slice *slice, unsigned limits[3]) {
  const bool is_flat = limits[1] * limits[2] == 1;
  if (is_flat && slice->facts->program->annotations.max_threads) return;
  prober self = {.slice = slice, .limits = limits};
  self.origin = values_at(&self, THREAD, 0);
  WF_EACH (block, slice->facts->program->blocks) {
    if (selects_threads(slice->facts, *block)) continue;
    WF_EACH (op, (*block)->ops) {
      if (wf_written_pointer(*op) && !((*op)->flags & WF_PART))
        limit_by_store(&self, *op, is_flat ? WF_WARP_SIZE : MIN_TILE);
      if (!is_flat) limit_by_tiles(&self, *op);
    }
  }
  wf_arena_free(&self.arena);
}
