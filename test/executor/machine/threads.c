#include "machine/threads.h"

#include "machine/faults.h"
#include "machine/order.h"
#include "machine/races.h"
#include "machine/values.h"

enum { DEEPEST_CALL = 1024, FRAME_ALIGNMENT = 128 };

void ex_enter(ex_thread *thread, const ex_function *function) {
  ex_pool *pool = &thread->machine->pool;
  if (thread->callers.size == DEEPEST_CALL) ex_stop(thread, EX_TRAP, "overflows its stack");
  if (thread->frame.function) EX_APPEND(pool, thread->callers, thread->frame);
  const ex_frame frame = {function, thread->now, thread->register_stack.size,
                          (uint32_t)ex_round_up(thread->stack.size, FRAME_ALIGNMENT)};
  const uint32_t registers = frame.first_register + function->register_count + 1;
  const uint32_t bytes = frame.first_byte + function->frame_bytes + 1;
  EX_RESERVE(pool, thread->register_stack, registers);
  EX_RESERVE(pool, thread->stack, bytes);
  thread->register_stack.size = registers;
  thread->stack.size = bytes;
  thread->frame = frame;
  thread->registers = thread->register_stack.items + frame.first_register;
  thread->next = function->code.items;
}

void ex_leave(ex_thread *thread) {
  thread->next = thread->frame.call + 1;
  thread->register_stack.size = thread->frame.first_register;
  thread->frame = thread->callers.items[--thread->callers.size];
  thread->stack.size = thread->frame.first_byte + thread->frame.function->frame_bytes + 1;
  thread->registers = thread->register_stack.items + thread->frame.first_register;
}

static void settle_meeting(ex_thread *host) {
  ex_warp *warp = host->warp;
  const uint32_t lanes = host->meeting_mask & warp->live;
  if (lanes & ~warp->meeting) return;
  const ex_opcode *opcode = host->now->form->opcode;
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    const ex_thread *guest = ex_leader(warp, rest);
    if (guest->now->form->opcode->meet != opcode->meet || (guest->meeting_mask & warp->live) != lanes) return;
  }
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_thread *guest = ex_leader(warp, rest);
    if (guest->now != host->now && (ex_has(guest, EX_ALIGNED) || ex_has(host, EX_ALIGNED)))
      ex_stop(host, EX_BARRIER, "an aligned instruction needs the whole warp, but thread %u is at another",
              guest->index);
    guest->state = EX_READY;
  }
  warp->meeting &= ~lanes;
  opcode->meet(warp, lanes);
}

void ex_meet(ex_thread *thread, uint32_t mask) {
  if (!(mask >> thread->lane & 1)) ex_stop(thread, EX_BARRIER, "is not in its own mask 0x%08x", mask);
  thread->state = EX_AT_WARP;
  thread->meeting_mask = mask;
  thread->warp->meeting |= 1U << thread->lane;
  settle_meeting(thread);
}

static void pass_barrier(ex_thread *thread, const ex_barrier *barrier) {
  thread->state = EX_READY;
  ex_acquire(thread, &barrier->news);
  if (ex_has(thread, EX_POPC))
    ex_set(thread, barrier->votes);
  else if (ex_has(thread, EX_RED))
    ex_set(thread, ex_has(thread, EX_AND) ? barrier->votes == barrier->voters : barrier->votes != 0);
}

void ex_settle_barrier(ex_block *block, ex_barrier *barrier) {
  // Only a barrier with no count excuses warps that have exited.
  const bool complete = barrier->expected_warps ? barrier->arrivals == barrier->expected_warps
                                                : !(block->live_warps & ~barrier->arrived);
  if (!barrier->first || !complete) return;
  for (uint32_t warps = barrier->waiting; warps; warps &= warps - 1) {
    const ex_warp *warp = &block->warps[__builtin_ctz(warps)];
    for (uint32_t rest = warp->live; rest; rest &= rest - 1) pass_barrier(ex_leader(warp, rest), barrier);
  }
  ex_machine *machine = block->threads->machine;
  ex_forget(machine, &barrier->news);
  *barrier = (ex_barrier){0};
  machine->progressed = true;
}

void ex_pass_cluster_barrier(ex_thread *thread) {
  thread->state = EX_READY;
  thread->cluster_round = 0;
  ex_acquire(thread, &thread->block->cluster->news);
}

void ex_settle_cluster(ex_machine *machine, ex_cluster *cluster) {
  if (!cluster->arrived || cluster->arrived < cluster->live) return;
  cluster->arrived = 0;
  ++cluster->rounds;
  ex_learn(machine, &cluster->news, &cluster->gathering);
  ex_thread *threads = cluster->blocks->threads;
  for (uint32_t i = 0; i < cluster->size * machine->block_size; ++i)
    if (threads[i].state == EX_AT_CLUSTER) ex_pass_cluster_barrier(&threads[i]);
  machine->progressed = true;
}

static void leave_warp(ex_thread *thread) {
  ex_warp *warp = thread->warp;
  warp->live &= ~(1U << thread->lane);
  for (uint32_t rest = warp->meeting; rest; rest &= rest - 1)
    if (ex_leader(warp, rest)->state == EX_AT_WARP) settle_meeting(ex_leader(warp, rest));
  if (warp->live) return;
  thread->block->live_warps &= ~(1U << thread->index / EX_LANES);
  for (int id = 0; id < EX_BARRIER_IDS; ++id) ex_settle_barrier(thread->block, &thread->block->barriers[id]);
}

void ex_exit(ex_thread *thread) {
  ex_block *block = thread->block;
  thread->state = EX_EXITED;
  thread->machine->progressed = true;
  ex_release(thread, &block->at_exit);
  --block->cluster->live;
  if (thread->cluster_round > block->cluster->rounds) --block->cluster->arrived;
  leave_warp(thread);
  ex_settle_cluster(thread->machine, block->cluster);
  if (--block->live) return;
  ex_check_block_exit(thread);
  if (block->tensor.allocated)
    ex_fault(thread, EX_TMEM, NULL, "its block exits with tensor memory still allocated");
}
