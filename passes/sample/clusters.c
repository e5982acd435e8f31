// A cluster extends only along axes on which the kernel can tell its blocks apart. The best sign of such an
// axis is an index that picks a peer or a place in shared memory:
//
//   post(&mailbox[blockIdx.z][t], value, 0);     the cluster lies along z
#include "sample/clusters.h"

#include "support/math.h"

// In the order of trial. The first extent lies along the kernel's cluster axis.
static const unsigned SHAPES[][2] = {{2, 1}, {1, 1}, {4, 1}, {1, 2}, {2, 2}, {8, 1},
                                     {4, 2}, {2, 4}, {1, 4}, {4, 4}, {16, 1}};

static bool reads_axis_of_cluster(const wf_program *program, unsigned axis) {
  return wf_reads_special(program, WF_RANK_X + axis) || wf_reads_special(program, WF_CLUSTER_SIZE_X + axis);
}

// A bit for each axis of blockIdx that a peer's rank, or an address in shared memory, is computed from.
static unsigned find_addressing_axes(const wf_facts *facts) {
  wf_arena arena = {0};
  uint8_t *axes = WF_NEW_ARRAY(&arena, uint8_t, facts->program->ops.count);
  unsigned of_peers = 0, of_any = 0;
  WF_EACH (block, facts->program->blocks) {
    WF_EACH (phi, (*block)->phis)
      for (uint32_t i = 0; i < (*block)->predecessors.count; ++i)
        axes[(*phi)->id] |= axes[(*phi)->incoming[i]->id];
    WF_EACH (entry, (*block)->ops) {
      const wf_op *op = *entry;
      for (unsigned i = 0; op->code != WF_OP_LOAD && i < WF_ROLES; ++i)
        axes[op->id] |= op->args[i] ? axes[op->args[i]->id] : 0;
      if (op->code == WF_OP_SPECIAL && op->variant >= WF_BLOCK_X && op->variant <= WF_BLOCK_Z)
        axes[op->id] = (uint8_t)(1U << (op->variant - WF_BLOCK_X));
      if (op->code == WF_OP_MAP_RANK) of_peers |= axes[op->id];
      if (wf_is_access(op->code) && wf_may_point_into(facts, op->args[WF_ADDRESS], WF_SPACE_SHARED))
        of_any |= axes[op->args[WF_ADDRESS]->id];
    }
  }
  wf_arena_free(&arena);
  return of_peers ? of_peers : of_any;
}

unsigned wf_cluster_axis(const wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  for (unsigned axis = 0; axis < 3; ++axis)
    if (reads_axis_of_cluster(program, axis)) return axis;
  unsigned axes = find_addressing_axes(slice->facts);
  if (axes) return (unsigned)__builtin_ctz(axes);
  return wf_reads_special(program, WF_RANK) ? 0 : wf_grid_axis(program) % 3;
}

bool wf_uses_index_as_rank(const wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  for (unsigned special = WF_RANK_X; special <= WF_CLUSTER_SIZE; ++special)
    if (wf_reads_special(program, special)) return false;
  return slice->knows_peers;
}

// The next axis that the kernel asks its cluster about, or 3.
static unsigned second_axis(const wf_program *program, unsigned first) {
  unsigned axis = first + 1;
  while (axis < 3 && !reads_axis_of_cluster(program, axis)) ++axis;
  return axis;
}

bool wf_find_cluster(const wf_slice *slice, unsigned *index, uint32_t rank, unsigned shape[3]) {
  const unsigned first = wf_cluster_axis(slice), second = second_axis(slice->facts->program, first);
  for (; *index < WF_COUNT_OF(SHAPES); ++*index) {
    const unsigned *extents = SHAPES[*index];
    if (extents[0] * extents[1] <= rank || (extents[1] > 1 && second == 3)) continue;
    for (unsigned axis = 0; axis < 3; ++axis)
      shape[axis] = axis == first ? extents[0] : axis == second ? extents[1] : 1;
    return true;
  }
  return false;
}
