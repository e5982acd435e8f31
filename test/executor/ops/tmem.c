// tcgen05 and tensor memory, which reports address as 4 * (512 * lane + column).
#include "ops/ops.h"
#include "ptx/lookahead.h"

#include <string.h>

enum { LANES = 128, COLUMNS = 512, UNIT = 32, K_BYTES = 32, SHIFTED_COLUMNS = 8 };

typedef struct position {
  uint32_t lane, column;
} position;

static position position_of(uint32_t address) { return (position){address >> 16, address & 0xFFFF}; }

static ex_span raw_cell(ex_machine *machine, ex_block *block, position at) {
  if (!block->tensor.region)
    block->tensor.region = ex_new_region(machine, (ex_region){.name = "tensor memory",
                                                              .space = EX_TENSOR,
                                                              .owner = block,
                                                              .size = 4 * LANES * COLUMNS});
  const uint32_t offset = 4 * ((at.lane * COLUMNS) + at.column);
  return (ex_span){block->tensor.region, offset, 4, block->tensor.region->bytes + offset};
}

static ex_span cell(ex_thread *t, ex_block *block, position at) {
  if (at.lane >= LANES || at.column >= COLUMNS || !(block->tensor.allocated >> at.column / UNIT & 1))
    ex_stop(t, EX_TMEM, "lane %u, column %u is not allocated", at.lane, at.column);
  return raw_cell(t->machine, block, at);
}

static uint32_t block_count(ex_thread *t) {
  if (ex_has(t, EX_PAIR) && (t->block->rank ^ 1) >= t->block->cluster->size)
    ex_stop(t, EX_TMEM, "its block has no peer");
  return ex_has(t, EX_PAIR) ? 2 : 1;
}

// Its own block, then the peer.
static ex_block *block_of_pair(const ex_thread *t, uint32_t which) {
  return &t->block->cluster->blocks[t->block->rank ^ which];
}

static uint32_t units_of(ex_thread *t, uint32_t columns) {
  if (columns < UNIT || columns > COLUMNS || columns & (columns - 1))
    ex_stop(t, EX_TMEM, "%u columns are not a valid size", columns);
  return (1U << columns / UNIT) - 1;
}

// The highest free columns, so that a kernel which forgets its base goes wrong.
static void meet_alloc(ex_warp *warp, uint32_t lanes) {
  ex_require_full_warp(warp, lanes);
  ex_thread *leader = warp->threads;
  ex_tensor_memory *memory = &leader->block->tensor;
  const uint32_t columns = ex_u32(leader, 1), units = units_of(leader, columns);
  if (memory->relinquished) ex_fault(leader, EX_TMEM, NULL, "allocates after the permit was given up");
  if (memory->last_request && columns > memory->last_request)
    ex_fault(leader, EX_TMEM, NULL, "asks for more than before");
  uint32_t base = COLUMNS - columns;
  while (base && memory->allocated & units << base / UNIT) base -= columns;
  if (memory->allocated & units << base / UNIT) {
    ex_try_again(warp, lanes);
    return;
  }
  memory->allocated |= units << base / UNIT;
  memory->last_request = columns;
  raw_cell(leader->machine, leader->block, (position){0, 0});
  ex_task *task = ex_new_task(leader->machine, EX_TASK_PLAIN);
  ex_store(leader, ex_addressed(leader, 0, 4), (ex_access){.task = task}, &base);
  for (ex_thread *t = leader; t < leader + EX_LANES; ++t) EX_APPEND(&t->machine->pool, task->done, ex_now(t));
}

// It counts as a write of the whole allocation. The two writes of a pair agree, so they do not conflict.
static void meet_dealloc(ex_warp *warp, uint32_t lanes) {
  ex_require_full_warp(warp, lanes);
  ex_thread *t = warp->threads;
  const uint32_t base = ex_u32(t, 0), columns = ex_u32(t, 1), units = units_of(t, columns);
  if (base % UNIT || base + columns > COLUMNS || base >= COLUMNS ||
      (~t->block->tensor.allocated & units << base / UNIT))
    ex_stop(t, EX_TMEM, "frees columns that are not allocated");
  uint8_t junk[4 * COLUMNS];
  memset(junk, EX_UNINITIALISED, sizeof junk);
  for (uint32_t which = 0; which < block_count(t); ++which)
    for (uint32_t lane = 0; lane < LANES; ++lane) {
      ex_span row = raw_cell(t->machine, block_of_pair(t, which), (position){lane, base});
      row.size = 4 * columns;
      ex_store(t, row, (ex_access){.frees = true}, junk);
    }
  t->block->tensor.allocated &= ~(units << base / UNIT);
}

static void meet_relinquish(ex_warp *warp, uint32_t lanes) {
  ex_leader(warp, lanes)->block->tensor.relinquished = true;
}

// Where a thread's register lies, from the address and in columns before packing.
static position place_in_shape(const ex_form *form, uint32_t thread, uint32_t reg) {
  if (form->span == 64) return (position){(thread / 4) + (8 * (thread % 2)), (thread / 2 % 2) + (2 * reg)};
  if (form->span == 128) return (position){(thread / 4) + (8 * (reg % 2)), (thread % 4) + (4 * (reg / 2))};
  if (form->span == 256)
    return (position){(thread / 4) + (8 * (reg / 2 % 2)), (2 * (thread % 4)) + (reg % 2) + (8 * (reg / 4))};
  return (position){form->split ? thread % 16 : thread, reg};
}

// A packed register is the low halves of two neighbouring columns.
static uint32_t move_register(ex_thread *t, ex_access how, uint32_t reg, uint32_t value) {
  const ex_form *form = t->now->form;
  const uint32_t parts = form->has[EX_PACK] || form->has[EX_UNPACK] ? 2 : 1, address_position = !how.writes;
  const position base = position_of(ex_u32(t, address_position)), within = place_in_shape(form, t->lane, reg);
  const uint32_t second_half = form->split && t->lane >= 16 ? ex_u32(t, address_position + 1) : 0;
  position at = {base.lane + within.lane, base.column + second_half + (parts * within.column)};
  if (at.lane / EX_LANES != t->index / EX_LANES % 4)
    ex_stop(t, EX_TMEM, "its warp cannot reach lane %u", at.lane);
  uint32_t loaded = 0;
  for (uint32_t part = 0; part < parts; ++part, ++at.column) {
    uint32_t word = (uint32_t)ex_truncate(value >> 16 * part, 32 / parts);
    if (how.writes)
      ex_store(t, cell(t, t->block, at), how, &word);
    else
      ex_load(t, cell(t, t->block, at), how, &word);
    loaded |= (uint32_t)ex_truncate(word, 32 / parts) << 16 * part;
  }
  return loaded;
}

static void wait_for_all(ex_warp *warp, uint32_t lanes, ex_queue queue) {
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ++ex_leader(warp, rest)->commits[queue];
    ex_wait_for_groups(ex_leader(warp, rest), queue, 0);
  }
}

static void transfer(ex_warp *warp, uint32_t lanes, bool writes) {
  ex_require_full_warp(warp, lanes);
  const ex_instruction *instruction = warp->threads->now;
  const ex_operand *registers = ex_operand_at(instruction, writes ? instruction->operands.size - 1 : 0);
  const ex_access how = {.task = ex_new_task(warp->threads->machine, EX_TASK_TMEM_TRANSFER),
                         .writes = writes};
  const uint32_t address = ex_u32(warp->threads, !writes);
  for (ex_thread *t = warp->threads; t < warp->threads + EX_LANES; ++t) {
    if (ex_u32(t, !writes) != address) ex_stop(t, EX_TMEM, "the lanes of its warp give different addresses");
    for (uint32_t i = 0; i < ex_member_count(registers); ++i) {
      const ex_operand *reg = ex_member(registers, i);
      const uint32_t loaded = move_register(t, how, i, (uint32_t)ex_value(t, reg));
      if (!writes) ex_assign(t, reg, loaded);
    }
    ex_enqueue(t, writes ? EX_QUEUE_TMEM_STORE : EX_QUEUE_TMEM_LOAD, how.task);
  }
}

static void meet_store(ex_warp *warp, uint32_t lanes) { transfer(warp, lanes, true); }

static void meet_load(ex_warp *warp, uint32_t lanes) {
  transfer(warp, lanes, false);
  // Experts take the use of every loaded register for a wait.
  if (!warp->threads->machine->launch->strict && ex_is_consumed_at_once(warp->threads->now))
    wait_for_all(warp, lanes, EX_QUEUE_TMEM_LOAD);
}

static void run_wait(ex_thread *t) {
  ++t->tallies[EX_WAITS];
  ex_meet_whole_warp(t);
}

static void meet_wait_load(ex_warp *warp, uint32_t lanes) { wait_for_all(warp, lanes, EX_QUEUE_TMEM_LOAD); }
static void meet_wait_store(ex_warp *warp, uint32_t lanes) { wait_for_all(warp, lanes, EX_QUEUE_TMEM_STORE); }

static void run_fence_before(ex_thread *t) {
  ++t->tallies[EX_FENCES];
  for (uint32_t i = 0; i < t->queues[EX_QUEUE_TMEM_UNFENCED].size; ++i)
    EX_APPEND(&t->machine->pool, t->queues[EX_QUEUE_TMEM_UNFENCED].items[i].task->fenced, ex_now(t));
  t->queues[EX_QUEUE_TMEM_UNFENCED].size = 0;
}

static void run_fence_after(ex_thread *t) {
  ++t->tallies[EX_FENCES];
  ex_clock_merge(&t->machine->clocks, &t->after_tmem_fence, t->knows.views[EX_ORDERED]);
  ex_clock_merge(&t->machine->clocks, &t->after_tmem_fence, t->knows.views[EX_EXECUTED]);
}

static ex_task *issue(ex_thread *t, ex_task_kind kind) {
  ex_task *task = ex_new_task(t->machine, kind);
  ex_enqueue(t, EX_QUEUE_TMEM_MMA, task);
  return task;
}

// Writes every lane of `columns` columns at the first operand, with a value that depends on `checksum`.
static void fill(ex_thread *t, ex_task *task, ex_block *block, uint32_t columns, uint32_t checksum,
                 bool accumulates) {
  for (uint32_t i = 0; i < LANES * columns; ++i) {
    const ex_span span =
        cell(t, block, (position){i / columns, position_of(ex_u32(t, 0)).column + (i % columns)});
    uint32_t word = 0;
    if (accumulates) memcpy(&word, span.bytes, sizeof word);
    word += checksum + i;
    ex_store(t, span, (ex_access){.task = task}, &word);
  }
}

// The first operand is a 32-bit address in tensor memory or a 64-bit descriptor.
static uint32_t read_first_factor(ex_thread *t, ex_task *task, ex_block *block, uint32_t rows) {
  if (ex_operand_at(t->now, 1)->bits != 32)
    return ex_read_matrix(t, task, block->rank, ex_raw(t, 1), rows, K_BYTES);
  uint32_t checksum = 0;
  for (uint32_t i = 0; i < LANES * (K_BYTES / 4); ++i) {
    uint32_t word;
    ex_load(t, cell(t, block, (position){i % LANES, position_of(ex_u32(t, 1)).column + (i / LANES)}),
            (ex_access){.task = task}, &word);
    checksum = (checksum * 31) + word;
  }
  return checksum;
}

static void run_mma(ex_thread *t) {
  const uint32_t columns = 8 * (ex_u32(t, 3) >> 17 & 0x3F), rows = 16 * (ex_u32(t, 3) >> 24 & 0x1F),
                 blocks = block_count(t);
  const bool accumulates = ex_raw(t, ex_operand_at(t->now, 4)->kind == EX_GROUP ? 5 : 4);
  ex_task *task = issue(t, EX_TASK_TMEM_MMA);
  task->accumulator = (uint64_t)ex_u32(t, 0) << 32 | rows << 16 | columns;
  for (uint32_t which = 0; which < blocks; ++which) {
    ex_block *block = block_of_pair(t, which);
    const uint32_t second = ex_read_matrix(t, task, block->rank, ex_raw(t, 2), columns / blocks, K_BYTES);
    fill(t, task, block, columns, read_first_factor(t, task, block, rows / blocks) + second, accumulates);
  }
}

static void run_copy(ex_thread *t) {
  const ex_form *form = t->now->form;
  ex_task *task = issue(t, EX_TASK_TMEM_COPY);
  for (uint32_t which = 0; which < block_count(t); ++which) {
    ex_block *block = block_of_pair(t, which);
    fill(t, task, block, form->span / 32,
         ex_read_matrix(t, task, block->rank, ex_raw(t, 1), form->rows, form->span / 8), false);
  }
}

static void run_shift(ex_thread *t) {
  ex_task *task = issue(t, EX_TASK_TMEM_SHIFT);
  for (uint32_t which = 0; which < block_count(t); ++which)
    fill(t, task, block_of_pair(t, which), SHIFTED_COLUMNS, 0, true);
}

static void run_commit(ex_thread *t) {
  if (!ex_has(t, EX_MULTICAST)) ex_track_on_mbarrier(t, ex_raw(t, 0), EX_QUEUE_TMEM_MMA, 1);
  for (uint32_t ranks = (uint16_t)ex_u32(t, 1); ranks; ranks &= ranks - 1)
    ex_track_on_mbarrier(t, ex_in_block(ex_raw(t, 0), (uint32_t)__builtin_ctz(ranks)), EX_QUEUE_TMEM_MMA, 1);
}

const ex_opcode EX_TMEM_OPS[] = {
    {"tcgen05.alloc", ex_meet_whole_warp, meet_alloc},
    {"tcgen05.dealloc", ex_meet_whole_warp, meet_dealloc},
    {"tcgen05.relinquish_alloc_permit", ex_meet_whole_warp, meet_relinquish},
    {"tcgen05.ld", ex_meet_whole_warp, meet_load},
    {"tcgen05.st", ex_meet_whole_warp, meet_store},
    {"tcgen05.wait::ld", run_wait, meet_wait_load},
    {"tcgen05.wait::st", run_wait, meet_wait_store},
    {"tcgen05.fence::before_thread_sync", run_fence_before, NULL},
    {"tcgen05.fence::after_thread_sync", run_fence_after, NULL},
    {"tcgen05.mma", run_mma, NULL},
    {"tcgen05.cp", run_copy, NULL},
    {"tcgen05.shift", run_shift, NULL},
    {"tcgen05.commit", run_commit, NULL},
    {0},
};
