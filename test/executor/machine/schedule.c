// Gives each ready thread a turn, round after round. Lanes never run in lockstep: a turn lasts until the
// thread blocks or polls, so that a missing barrier shows in the results as well as in the reports.
#include "machine/faults.h"
#include "machine/threads.h"
#include "machine/values.h"

enum {
  LONGEST_TURN = 1 << 14,
  LONGEST_RANDOM_TURN = 64,
  // Rounds in which every ready thread only polls, and nothing changes, before they count as stuck.
  MOST_IDLE_ROUNDS = 512,
};

static void take_turn(ex_thread *thread, uint32_t steps) {
  ex_machine *machine = thread->machine;
  thread->yields = false;
  for (; steps && thread->state == EX_READY && !thread->yields; --steps) {
    const ex_instruction *instruction = thread->now = thread->next++;
    ++machine->steps;
    if (!ex_value(thread, &instruction->guard)) continue;
    if (!instruction->form->opcode) ex_stop(thread, EX_UNSUPPORTED, "this instruction is not modelled");
    instruction->form->opcode->run(thread);
  }
  if (machine->steps > machine->launch->step_limit)
    ex_stop(thread, EX_DEADLOCK, "is still running at the step limit");
}

// The lanes that reach one `activemask` in the same round count as converged.
static void converge(ex_thread *thread) {
  const ex_warp *warp = thread->warp;
  uint32_t lanes = 0;
  for (uint32_t rest = warp->live; rest; rest &= rest - 1) {
    const ex_thread *other = ex_leader(warp, rest);
    if (other->state == EX_AT_ACTIVEMASK && other->now == thread->now) lanes |= 1U << other->lane;
  }
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_set(ex_leader(warp, rest), lanes);
    ex_leader(warp, rest)->state = EX_READY;
  }
}

static ex_thread *pick(const ex_machine *machine, uint32_t turn, uint64_t *random) {
  switch (machine->launch->schedule) {
  case EX_FORWARD: return &machine->threads[turn];
  case EX_REVERSE: return &machine->threads[machine->thread_count - 1 - turn];
  default: return &machine->threads[ex_draw(random) % machine->thread_count];
  }
}

// True if some thread stopped to poll.
static bool run_round(ex_machine *machine, uint64_t *random) {
  bool polled = false;
  for (uint32_t turn = 0; turn < machine->thread_count; ++turn) {
    ex_thread *thread = pick(machine, turn, random);
    if (thread->state != EX_READY) continue;
    take_turn(thread, machine->launch->schedule == EX_RANDOM ? 1 + (ex_draw(random) % LONGEST_RANDOM_TURN)
                                                             : LONGEST_TURN);
    polled |= thread->yields;
    machine->progressed |= !thread->yields && machine->launch->schedule != EX_RANDOM;
  }
  for (uint32_t i = 0; i < machine->thread_count; ++i)
    if (machine->threads[i].state == EX_AT_ACTIVEMASK) converge(&machine->threads[i]);
  return polled;
}

static bool any_thread_is(const ex_machine *machine, ex_state state) {
  for (uint32_t i = 0; i < machine->thread_count; ++i)
    if (machine->threads[i].state == state) return true;
  return false;
}

void ex_schedule_threads(ex_machine *machine) {
  uint64_t random = machine->launch->seed;
  for (uint32_t idle_rounds = 0; idle_rounds < MOST_IDLE_ROUNDS && any_thread_is(machine, EX_READY);) {
    machine->progressed = false;
    const bool polled = run_round(machine, &random);
    idle_rounds = machine->progressed ? 0 : idle_rounds + polled;
  }
  for (uint32_t i = 0; i < machine->thread_count; ++i) {
    ex_thread *thread = &machine->threads[i];
    if (thread->state == EX_EXITED) continue;
    ex_fault(thread, EX_DEADLOCK, NULL, "%s for ever", thread->state == EX_READY ? "spins" : "waits");
    machine->result.status = EX_DEADLOCK;
  }
}
