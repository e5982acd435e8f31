// mbarriers. Each is an agent whose time is the number of phases it has ended, so a task that completes on
// one is known to be done by exactly those who have seen that phase end. Scopes are not checked.
#include "ops/ops.h"

enum { MBARRIER_BYTES = 8, LARGEST_COUNT = (1 << 20) - 1 };

static ex_span span_at(ex_thread *t, ex_space space, uint64_t address) {
  const ex_span span = ex_locate(t, space, address, MBARRIER_BYTES, MBARRIER_BYTES);
  if (!span.region || span.region->space != EX_SHARED)
    ex_stop(t, EX_MBARRIER, "an mbarrier must be in shared memory");
  return span;
}

static ex_span operand_span(ex_thread *t, uint32_t position) {
  return span_at(t, t->now->form->space, ex_raw(t, position));
}

static ex_mbarrier *valid_mbarrier(ex_thread *t, ex_span span) {
  ex_mbarrier *mbarrier = ex_cell_at(t->machine, span.region, span.offset)->mbarrier;
  if (!mbarrier || !mbarrier->valid)
    ex_stop(t, EX_MBARRIER, "'%s'+%u is not initialised", span.region->name, span.offset);
  const bool fenced = mbarrier->init_fenced.time && ex_knows_executed(t, mbarrier->init_fenced);
  if (!fenced && !ex_knows(t, mbarrier->initialised))
    ex_fault(t, EX_MBARRIER, NULL, "uses '%s'+%u with no order after its initialisation", span.region->name,
             span.offset);
  return mbarrier;
}

static void overwrite(ex_thread *t, ex_span span) {
  const uint64_t opaque = t->machine->steps;
  ex_store(t, span, (ex_access){0}, &opaque);
}

static ex_mbarrier *new_mbarrier(ex_thread *t, ex_span span) {
  ex_machine *machine = t->machine;
  if (t->block->mbarriers.size == EX_MBARRIERS_PER_BLOCK)
    ex_stop(t, EX_UNSUPPORTED, "a block has at most %d mbarriers", EX_MBARRIERS_PER_BLOCK);
  ex_mbarrier *mbarrier = EX_TAKE(&machine->pool, ex_mbarrier, 1);
  mbarrier->agent = machine->next_agent++;
  EX_APPEND(&machine->pool, t->block->mbarriers, mbarrier);
  for (uint32_t word = 0; word < MBARRIER_BYTES; word += 4)
    ex_cell_at(machine, span.region, span.offset + word)->mbarrier = mbarrier;
  return mbarrier;
}

static void run_init(ex_thread *t) {
  const ex_span span = operand_span(t, 0);
  const uint32_t count = ex_u32(t, 1);
  if (!count || count > LARGEST_COUNT) ex_stop(t, EX_MBARRIER, "%u is not a valid count", count);
  overwrite(t, span);
  ex_mbarrier *mbarrier = ex_cell_at(t->machine, span.region, span.offset)->mbarrier;
  if (!mbarrier) mbarrier = new_mbarrier(t, span);
  ex_forget(t->machine, &mbarrier->gathering);
  ex_forget(t->machine, &mbarrier->news);
  *mbarrier = (ex_mbarrier){.valid = true,
                            .agent = mbarrier->agent,
                            .phases_ever = mbarrier->phases_ever,
                            .expected = (int32_t)count,
                            .pending = (int32_t)count,
                            .initialised = ex_now(t)};
}

static void run_inval(ex_thread *t) {
  const ex_span span = operand_span(t, 0);
  valid_mbarrier(t, span)->valid = false;
  overwrite(t, span);
}

static void run_init_fence(ex_thread *t) {
  ++t->tallies[EX_FENCES];
  for (uint32_t i = 0; i < t->block->mbarriers.size; ++i) {
    ex_mbarrier *mbarrier = t->block->mbarriers.items[i];
    if (mbarrier->initialised.agent == t->agent && !mbarrier->init_fenced.time)
      mbarrier->init_fenced = ex_now(t);
  }
}

static ex_moment end_of_phase(const ex_mbarrier *mbarrier) {
  return (ex_moment){mbarrier->agent, mbarrier->phases_ever + 1};
}

static void advance(ex_thread *t, ex_mbarrier *mbarrier, uint32_t arrivals) {
  ex_machine *machine = t->machine;
  machine->progressed = true;
  if (arrivals > (uint32_t)mbarrier->pending)
    ex_stop(t, EX_MBARRIER, "arrives more often than the phase expects");
  mbarrier->pending -= (int32_t)arrivals;
  if (mbarrier->pending || mbarrier->bytes) return;
  ex_clock_raise(&machine->clocks, &mbarrier->gathering.views[EX_ORDERED], end_of_phase(mbarrier));
  ex_learn(machine, &mbarrier->news, &mbarrier->gathering);
  mbarrier->pending = mbarrier->expected;
  ++mbarrier->phase;
  ++mbarrier->phases_ever;
}

static ex_mbarrier *signalled(ex_thread *t, ex_span span, ex_task *task) {
  ex_note_signal(t, span, task);
  return valid_mbarrier(t, span);
}

static void arrive(ex_thread *t, bool drops) {
  ex_mbarrier *mbarrier = signalled(t, operand_span(t, 1), NULL);
  const uint32_t count = t->now->operands.size > 2 && !ex_has(t, EX_EXPECT_TX) ? ex_u32(t, 2) : 1;
  if (ex_has(t, EX_EXPECT_TX)) mbarrier->bytes += (int32_t)ex_u32(t, 2);
  if (drops) mbarrier->expected -= (int32_t)count;
  if (ex_has(t, EX_RELAXED))
    ex_signal(t, &mbarrier->gathering, EX_SCOPE_BLOCK);
  else
    ex_release(t, &mbarrier->gathering);
  ex_set(t, mbarrier->phase);
  advance(t, mbarrier, count);
}

static void run_arrive(ex_thread *t) { arrive(t, false); }
static void run_arrive_drop(ex_thread *t) { arrive(t, true); }
static void run_expect_tx(ex_thread *t) {
  signalled(t, operand_span(t, 0), NULL)->bytes += (int32_t)ex_u32(t, 1);
}

static void run_complete_tx(ex_thread *t) {
  ex_mbarrier *mbarrier = signalled(t, operand_span(t, 0), NULL);
  mbarrier->bytes -= (int32_t)ex_u32(t, 1);
  advance(t, mbarrier, 0);
}

// The token of an arrival is the number of its phase, so both forms of the wait test a parity.
static void run_wait(ex_thread *t) {
  const ex_span span = operand_span(t, 1);
  if (span.region->owner != t->block) ex_stop(t, EX_MBARRIER, "waits on another block's mbarrier");
  const ex_mbarrier *mbarrier = valid_mbarrier(t, span);
  const bool ended = (mbarrier->phase ^ ex_u32(t, 2)) & 1;
  ex_set(t, ended);
  t->yields = !ended;
  if (!ended) return;
  ex_note_signal(t, span, NULL);
  if (ex_has(t, EX_RELAXED))
    ex_observe(t, &mbarrier->news, EX_SCOPE_BLOCK);
  else
    ex_acquire(t, &mbarrier->news);
}

static void end_with_phase(ex_machine *machine, const ex_mbarrier *mbarrier, ex_task *task) {
  EX_APPEND(&machine->pool, task->done, end_of_phase(mbarrier));
  // tcgen05.commit implies fence::before_thread_sync.
  EX_APPEND(&machine->pool, task->fenced, end_of_phase(mbarrier));
}

void ex_complete_on_mbarrier(ex_thread *thread, uint64_t address, ex_task *task, uint32_t bytes,
                             uint32_t arrivals) {
  ex_mbarrier *mbarrier = signalled(thread, span_at(thread, EX_SHARED_CLUSTER, address), task);
  end_with_phase(thread->machine, mbarrier, task);
  mbarrier->bytes -= (int32_t)bytes;
  advance(thread, mbarrier, arrivals);
}

void ex_track_on_mbarrier(ex_thread *thread, uint64_t address, ex_queue queue, uint32_t arrivals) {
  const ex_mbarrier *mbarrier = valid_mbarrier(thread, span_at(thread, EX_SHARED_CLUSTER, address));
  for (uint32_t i = 0; i < thread->queues[queue].size; ++i)
    end_with_phase(thread->machine, mbarrier, thread->queues[queue].items[i].task);
  ex_complete_on_mbarrier(thread, address, ex_new_task(thread->machine, EX_TASK_PLAIN), 0, arrivals);
}

const ex_opcode EX_MBARRIER_OPS[] = {
    {"mbarrier.init", run_init, NULL},
    {"mbarrier.inval", run_inval, NULL},
    {"fence.mbarrier_init", run_init_fence, NULL},
    {"mbarrier.arrive", run_arrive, NULL},
    {"mbarrier.arrive_drop", run_arrive_drop, NULL},
    {"mbarrier.expect_tx", run_expect_tx, NULL},
    {"mbarrier.complete_tx", run_complete_tx, NULL},
    {"mbarrier.test_wait", run_wait, NULL},
    {"mbarrier.try_wait", run_wait, NULL},
    {0},
};
