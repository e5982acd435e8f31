// cp.async and cp.async.bulk.
#include "ops/ops.h"

#include <string.h>

enum { WIDEST_COPY = 16, BULK_ALIGNMENT = 16 };

// How much of the source is read. The rest of the destination is filled with zeros.
static uint32_t source_size(ex_thread *t, uint32_t size) {
  if (t->now->operands.size - ex_has(t, EX_CACHE_HINT) < 4) return size;
  if (ex_operand_at(t->now, 3)->bits == 1) return ex_raw(t, 3) ? 0 : size;
  return ex_u32(t, 3);
}

static void run_copy(ex_thread *t) {
  const uint32_t size = ex_u32(t, 2), read = source_size(t, size);
  if (!size || size > WIDEST_COPY || read > size)
    ex_stop(t, EX_BOUNDS, "cannot copy %u of %u bytes", read, size);
  const ex_access how = {.task = ex_new_task(t->machine, EX_TASK_PLAIN)};
  uint8_t data[WIDEST_COPY] = {0};
  if (read) ex_load(t, ex_locate(t, EX_GLOBAL, ex_raw(t, 1), read, size), how, data);
  ex_store(t, ex_addressed(t, 0, size), how, data);
  ex_enqueue(t, EX_QUEUE_COPY, how.task);
}

static void run_commit(ex_thread *t) { ++t->commits[EX_QUEUE_COPY]; }

static void run_wait(ex_thread *t) {
  ++t->tallies[EX_WAITS];
  ex_wait_for_groups(t, EX_QUEUE_COPY, ex_u32(t, 0));
}

static void run_wait_all(ex_thread *t) {
  run_commit(t);
  run_wait(t);
}

static void run_mbarrier_arrive(ex_thread *t) {
  ex_track_on_mbarrier(t, ex_raw(t, 0), EX_QUEUE_COPY, ex_has(t, EX_NOINC));
}

static void reduce_into(const ex_form *form, ex_span target, uint8_t *data) {
  const uint32_t step = form->type.bits / 8U;
  for (uint32_t at = 0; step && at < target.size; at += step) {
    uint64_t old = 0, operand = 0;
    memcpy(&old, target.bytes + at, step);
    memcpy(&operand, data + at, step);
    const uint64_t value = ex_combine(form, ex_extend(old, form->type), ex_extend(operand, form->type));
    memcpy(data + at, &value, step);
  }
}

static void transfer(ex_thread *t, uint64_t destination, ex_task *reading, ex_task *writing) {
  const ex_form *form = t->now->form;
  const uint32_t size = ex_u32(t, 2);
  if (size % BULK_ALIGNMENT) ex_stop(t, EX_BOUNDS, "%u bytes are not a multiple of %d", size, BULK_ALIGNMENT);
  const ex_span from = ex_locate(t, form->source_space, ex_raw(t, 1), size, BULK_ALIGNMENT);
  const ex_span to = ex_locate(t, form->space, destination, size, BULK_ALIGNMENT);
  uint8_t *data = ex_take(&t->machine->pool, size);
  ex_load(t, from, (ex_access){.task = reading}, data);
  // Only a reduction has a type.
  reduce_into(form, to, data);
  ex_store(t, to, (ex_access){.task = writing, .strong = form->type.bits != 0, .scope = EX_SCOPE_DEVICE},
           data);
}

static void transfer_to_shared(ex_thread *t, uint64_t destination, uint64_t mbarrier) {
  ex_task *task = ex_new_task(t->machine, EX_TASK_BULK);
  transfer(t, destination, task, task);
  ex_complete_on_mbarrier(t, mbarrier, task, ex_u32(t, 2), 0);
}

static void run_bulk(ex_thread *t) {
  if (ex_has(t, EX_MULTICAST)) {
    for (uint32_t ranks = (uint16_t)ex_u32(t, 4); ranks; ranks &= ranks - 1) {
      const uint32_t rank = (uint32_t)__builtin_ctz(ranks);
      transfer_to_shared(t, ex_in_block(ex_raw(t, 0), rank), ex_in_block(ex_raw(t, 3), rank));
    }
  } else if (ex_has(t, EX_ON_MBARRIER)) {
    transfer_to_shared(t, ex_raw(t, 0), ex_raw(t, 3));
  } else {
    ex_task *reading = ex_new_task(t->machine, EX_TASK_BULK),
            *writing = ex_new_task(t->machine, EX_TASK_BULK);
    transfer(t, ex_raw(t, 0), reading, writing);
    ex_enqueue(t, EX_QUEUE_BULK_READ, reading);
    ex_enqueue(t, EX_QUEUE_BULK_WRITE, writing);
  }
}

static void run_bulk_commit(ex_thread *t) {
  ++t->commits[EX_QUEUE_BULK_READ];
  ++t->commits[EX_QUEUE_BULK_WRITE];
}

static void run_bulk_wait(ex_thread *t) {
  ++t->tallies[EX_WAITS];
  ex_wait_for_groups(t, EX_QUEUE_BULK_READ, ex_u32(t, 0));
  if (!ex_has(t, EX_READ)) ex_wait_for_groups(t, EX_QUEUE_BULK_WRITE, ex_u32(t, 0));
}

const ex_opcode EX_COPY_OPS[] = {
    {"cp.async", run_copy, NULL},
    {"cp.async.commit_group", run_commit, NULL},
    {"cp.async.wait_group", run_wait, NULL},
    {"cp.async.wait_all", run_wait_all, NULL},
    {"cp.async.mbarrier.arrive", run_mbarrier_arrive, NULL},
    {"cp.async.bulk", run_bulk, NULL},
    {"cp.reduce.async.bulk", run_bulk, NULL},
    {"cp.async.bulk.commit_group", run_bulk_commit, NULL},
    {"cp.async.bulk.wait_group", run_bulk_wait, NULL},
    {0},
};
