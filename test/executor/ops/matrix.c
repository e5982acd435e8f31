// ldmatrix, stmatrix and wgmma. A matrix product reads its true bytes but computes only a checksum of them.
#include "ops/ops.h"

enum { ROW_BYTES = 16, CORE_ROWS = 8, WGMMA_ROWS = 64, K_BYTES = 32, WARPGROUP = 4 };

// One of the two 16-bit elements that a lane holds of an 8x8 matrix. Another lane gives the row's address.
static ex_span element_of(ex_thread *t, uint32_t matrix, uint32_t half) {
  const uint32_t across = t->lane / 4, along = (2 * (t->lane % 4)) + half;
  const uint32_t row = ex_has(t, EX_TRANS) ? along : across, column = ex_has(t, EX_TRANS) ? across : along;
  const uint32_t address_position = ex_operand_at(t->now, 0)->kind == EX_GROUP;
  const ex_span whole =
      ex_addressed(&t->warp->threads[(CORE_ROWS * matrix) + row], address_position, ROW_BYTES);
  return (ex_span){whole.region, whole.offset + (2 * column), 2, whole.bytes + ((size_t)2 * column)};
}

static uint32_t matrix_count(ex_warp *warp, uint32_t lanes) {
  ex_require_full_warp(warp, lanes);
  const ex_form *form = warp->threads->now->form;
  if (form->rows != CORE_ROWS || form->span != CORE_ROWS || form->repeat > 4)
    ex_stop(warp->threads, EX_UNSUPPORTED, "only the shape m8n8 is modelled");
  return form->repeat;
}

static void meet_ldmatrix(ex_warp *warp, uint32_t lanes) {
  const uint32_t count = matrix_count(warp, lanes);
  // A destination may also be the register that holds an address.
  uint16_t halves[4][EX_LANES][2];
  for (uint32_t matrix = 0; matrix < count; ++matrix)
    for (uint32_t i = 0; i < 2 * EX_LANES; ++i) {
      ex_thread *t = &warp->threads[i / 2];
      ex_load(t, element_of(t, matrix, i % 2), (ex_access){0}, &halves[matrix][t->lane][i % 2]);
    }
  for (uint32_t matrix = 0; matrix < count; ++matrix)
    for (ex_thread *t = warp->threads; t < warp->threads + EX_LANES; ++t)
      ex_assign(t, ex_member(ex_operand_at(t->now, 0), matrix),
                halves[matrix][t->lane][0] | (uint32_t)halves[matrix][t->lane][1] << 16);
}

static void meet_stmatrix(ex_warp *warp, uint32_t lanes) {
  for (uint32_t matrix = 0, count = matrix_count(warp, lanes); matrix < count; ++matrix)
    for (uint32_t i = 0; i < 2 * EX_LANES; ++i) {
      ex_thread *t = &warp->threads[i / 2];
      const uint16_t half =
          (uint16_t)(ex_value(t, ex_member(ex_operand_at(t->now, 1), matrix)) >> 16 * (i % 2));
      ex_store(t, element_of(t, matrix, i % 2), (ex_access){0}, &half);
    }
}

static uint32_t descriptor_field(uint64_t descriptor, unsigned shift) {
  return (uint32_t)(descriptor >> shift & 0x3FFF) << 4;
}

// The address of the 16 bytes at `byte` of a row. The top two bits of a descriptor choose the swizzle.
static uint32_t piece_address(uint64_t descriptor, uint32_t row, uint32_t byte) {
  const uint32_t group =
      descriptor_field(descriptor, 0) + (row / CORE_ROWS * descriptor_field(descriptor, 32));
  const unsigned swizzle = (unsigned)(descriptor >> 62);
  if (!swizzle)
    return group + (row % CORE_ROWS * ROW_BYTES) + (byte / ROW_BYTES * descriptor_field(descriptor, 16));
  const uint32_t width = 256U >> swizzle, plain = group + (row % CORE_ROWS * width) + byte;
  return plain ^ (plain >> 3 & (width - ROW_BYTES));
}

uint32_t ex_read_matrix(ex_thread *thread, ex_task *task, uint32_t rank, uint64_t descriptor, uint32_t rows,
                        uint32_t row_bytes) {
  uint32_t checksum = 0;
  for (uint32_t row = 0; row < rows; ++row)
    for (uint32_t byte = 0; byte < row_bytes; byte += ROW_BYTES) {
      const uint64_t address = ex_in_block(piece_address(descriptor, row, byte), rank);
      uint32_t words[ROW_BYTES / 4];
      ex_load(thread, ex_locate(thread, EX_SHARED_CLUSTER, address, ROW_BYTES, ROW_BYTES),
              (ex_access){.task = task}, words);
      for (size_t i = 0; i < EX_LENGTH(words); ++i) checksum = (checksum * 31) + words[i];
    }
  return checksum;
}

// Experts take one warp's wait to cover its whole warpgroup, whose warps therefore share a task.
static ex_task *next_wgmma(ex_warp *warp) {
  ex_machine *machine = warp->threads->machine;
  ex_warp *keeper = machine->launch->strict ? warp : warp - (warp->threads->index / EX_LANES % WARPGROUP);
  if (warp->wgmmas_issued == keeper->wgmmas.size)
    EX_APPEND(&machine->pool, keeper->wgmmas, ex_new_task(machine, EX_TASK_BULK));
  ex_task *task = keeper->wgmmas.items[warp->wgmmas_issued++];
  task->issuers += machine->launch->strict ? WARPGROUP : 1;
  return task;
}

// Each warp counts as reading both operands whole.
static void meet_wgmma(ex_warp *warp, uint32_t lanes) {
  ex_require_full_warp(warp, lanes);
  ex_thread *leader = warp->threads;
  ex_task *task = next_wgmma(warp);
  const uint32_t rank = leader->block->rank;
  uint32_t checksum = ex_read_matrix(leader, task, rank, ex_raw(leader, 2), leader->now->form->span, K_BYTES);
  if (ex_operand_at(leader->now, 1)->kind != EX_GROUP)
    checksum += ex_read_matrix(leader, task, rank, ex_raw(leader, 1), WGMMA_ROWS, K_BYTES);
  const ex_operand *sums = ex_operand_at(leader->now, 0);
  for (ex_thread *t = leader; t < leader + EX_LANES; ++t) {
    ex_enqueue(t, EX_QUEUE_WGMMA, task);
    for (uint32_t i = 0; i < ex_member_count(sums); ++i)
      ex_assign(t, ex_member(sums, i), (ex_raw(t, 3) ? ex_value(t, ex_member(sums, i)) : 0) + checksum);
  }
}

static void run_wgmma_commit(ex_thread *t) { ++t->commits[EX_QUEUE_WGMMA]; }

static bool awaits_other_warps(ex_thread *t) {
  for (uint32_t i = 0; i < t->queues[EX_QUEUE_WGMMA].size; ++i) {
    const ex_queued *entry = &t->queues[EX_QUEUE_WGMMA].items[i];
    if (t->commits[EX_QUEUE_WGMMA] - entry->group > ex_u32(t, 0) && entry->task->issuers < WARPGROUP)
      return true;
  }
  return false;
}

static void meet_wgmma_wait(ex_warp *warp, uint32_t lanes) {
  if (awaits_other_warps(ex_leader(warp, lanes))) {
    ex_try_again(warp, lanes);
    return;
  }
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_thread *t = ex_leader(warp, rest);
    ++t->tallies[EX_WAITS];
    ex_wait_for_groups(t, EX_QUEUE_WGMMA, ex_u32(t, 0));
  }
}

const ex_opcode EX_MATRIX_OPS[] = {
    {"ldmatrix", ex_meet_whole_warp, meet_ldmatrix},
    {"stmatrix", ex_meet_whole_warp, meet_stmatrix},
    {"wgmma.mma_async", ex_meet_whole_warp, meet_wgmma},
    {"wgmma.commit_group", run_wgmma_commit, NULL},
    {"wgmma.wait_group", ex_meet_whole_warp, meet_wgmma_wait},
    {0},
};
