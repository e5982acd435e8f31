#include "machine/values.h"

#include "machine/faults.h"

enum { TICKS_PER_READ = 100 };

static uint32_t coordinate(uint32_t index, const uint32_t extent[3], uint32_t axis) {
  for (uint32_t lower = 0; lower < axis; ++lower) index /= extent[lower];
  return index % extent[axis];
}

static uint64_t special_value(ex_thread *thread, ex_special special, uint32_t axis) {
  const ex_launch *launch = thread->machine->launch;
  const uint32_t lane_bit = 1U << thread->lane;
  switch (special) {
  case EX_TID: return coordinate(thread->index, launch->block, axis);
  case EX_NTID: return launch->block[axis];
  case EX_CTAID: return thread->block->position[axis];
  case EX_NCTAID: return launch->grid[axis];
  case EX_CLUSTERID: return thread->block->position[axis] / launch->cluster[axis];
  case EX_CLUSTER_CTAID: return thread->block->position[axis] % launch->cluster[axis];
  case EX_CLUSTER_NCTAID: return launch->cluster[axis];
  case EX_CLUSTER_CTARANK: return thread->block->rank;
  case EX_CLUSTER_NCTARANK: return thread->block->cluster->size;
  case EX_LANEID: return thread->lane;
  case EX_WARPID: return thread->index / EX_LANES;
  case EX_WARP_SIZE: return EX_LANES;
  case EX_LANEMASK_EQ: return lane_bit;
  case EX_LANEMASK_LT: return lane_bit - 1;
  case EX_LANEMASK_LE: return lane_bit | (lane_bit - 1);
  case EX_LANEMASK_GT: return ~(lane_bit | (lane_bit - 1));
  case EX_LANEMASK_GE: return ~(lane_bit - 1);
  case EX_DYNAMIC_SMEM_SIZE: return launch->dynamic_bytes;
  case EX_RESERVED_SMEM_0:
  case EX_RESERVED_SMEM_1: return ex_reserved_address(thread);
  // Time passes only when it is read, so a kernel that stores it can be compared with another build.
  default: return TICKS_PER_READ * ++thread->timer_reads;
  }
}

uint64_t ex_named_value(ex_thread *thread, const ex_operand *operand) {
  switch (operand->kind) {
  case EX_SPECIAL: return special_value(thread, (ex_special)(operand->index / 3), operand->index % 3);
  case EX_LABEL: return operand->index;
  case EX_FRAME_VARIABLE: return thread->frame.first_byte + operand->index;
  case EX_SHARED_VARIABLE: return ex_shared_address(thread, operand->index);
  case EX_GLOBAL_VARIABLE: return ex_global_address(operand->index);
  case EX_FUNCTION: return EX_CODE_WINDOW + operand->index;
  case EX_UNRESOLVED: ex_stop(thread, EX_UNSUPPORTED, "'%s' is not known", operand->name);
  default: ex_stop(thread, EX_UNSUPPORTED, "an operand of this shape is not modelled");
  }
}

void ex_set_pair(ex_thread *thread, uint64_t value, bool flag) {
  const ex_operand *pair = ex_operand_at(thread->now, 0);
  ex_assign(thread, ex_member(pair, 1), flag);
  ex_assign(thread, ex_member(pair, 0), value);
}

ex_span ex_addressed(ex_thread *thread, uint32_t position, uint32_t size) {
  return ex_locate(thread, thread->now->form->space, ex_raw(thread, position), size, size);
}
