// Asynchronous copies, the groups that they are waited for in, and fences.
#include "machine/machine.h"

enum { MIN_TENSOR_BYTES = 16, TICKETS_WITH_WORK = 4, WORD = 4, MAX_INPUT_BYTES = 64 };

static wf_request request_for(const wf_op *op, wf_role role) {
  uint32_t flags = op->flags & WF_TENSOR_MAP ? WF_EVENT_UNSIZED : 0;
  if (role == WF_ADDRESS) flags |= WF_EVENT_WRITES | (op->flags & WF_COMBINES ? WF_EVENT_STRONG : 0);
  return (wf_request){
      .pointer = op->args[role], .size = op->args[WF_COUNT], .bytes = MIN_TENSOR_BYTES, .flags = flags};
}

// A few words that all threads would find at one place are sizes, as they are when they are loaded.
static void land_inputs(wf_machine *m, const wf_op *op, wf_location at, uint32_t thread) {
  static const wf_op LOAD = {.code = WF_OP_LOAD, .bits = 8 * WORD};
  const wf_op *source = op->args[WF_SOURCE];
  uint64_t bytes = wf_get_or(m, op->args[WF_COUNT], thread, 0);
  if (!source || bytes > MAX_INPUT_BYTES || wf_depends(m->facts, source) & WF_ON_THREAD ||
      wf_may_point_into(m->facts, source, WF_SPACE_SHARED))
    return;
  for (uint64_t done = 0; done + WORD <= bytes; done += WORD, at.offset += WORD)
    wf_write_contents(m, at, thread, WORD, wf_read_input(m, &LOAD, wf_get(m, source, thread) + done),
                      WF_RAW_UNIFORM);
}

static void land(wf_machine *m, const wf_op *op, uint64_t address, uint32_t thread) {
  wf_location at = wf_locate(m, op->args[WF_ADDRESS], address, thread);
  wf_forget_contents(m, at, thread, wf_get_or(m, op->args[WF_COUNT], thread, MIN_TENSOR_BYTES));
  if (!(op->flags & WF_WORK_TICKET)) {
    land_inputs(m, op, at, thread);
    return;
  }
  wf_write_contents(m, at, thread, 8, m->tickets_given < TICKETS_WITH_WORK, 0);
  at.offset += 8;
  wf_write_contents(m, at, thread, 8, 0, 0);
}

static void copy_with_signal(wf_machine *m, const wf_op *op, wf_threads issuer, uint64_t address,
                             uint64_t mbarrier) {
  wf_request write = request_for(op, WF_ADDRESS), read = request_for(op, WF_SOURCE);
  write.addresses = &address;
  write.phase = read.phase = wf_count_copy(m, op, issuer, mbarrier, address);
  if (read.pointer) wf_record(m, op, issuer, read);
  wf_record(m, op, issuer, write);
  land(m, op, address, issuer.at[0]);
}

// A multicast lands at the same offsets in each block. In a pair, it signals the block that the mbarrier
// names.
static void issue_with_signal(wf_machine *m, const wf_op *op, wf_threads issuer) {
  uint32_t thread = issuer.at[0];
  uint64_t address = wf_get(m, op->args[WF_ADDRESS], thread),
           mbarrier = wf_get(m, op->args[WF_MBARRIER], thread);
  if (!op->args[WF_MASK]) copy_with_signal(m, op, issuer, address, mbarrier);
  for (uint64_t mask = wf_get_or(m, op->args[WF_MASK], thread, 0) & UINT16_MAX; mask; mask &= mask - 1) {
    uint64_t rank = (uint64_t)__builtin_ctzll(mask);
    uint64_t signalled = op->flags & WF_PAIR ? (rank & ~1ULL) | (mbarrier >> WF_RANK_SHIFT & 1) : rank;
    copy_with_signal(m, op, issuer, wf_in_block(m, address, rank), wf_in_block(m, mbarrier, signalled));
  }
  m->tickets_given += (op->flags & WF_WORK_TICKET) != 0;
}

wf_threads wf_step_async_copy(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (op->args[WF_MBARRIER]) {
    WF_EACH_THREAD (thread, threads)
      if (!wf_is_initialised(m, wf_get(m, op->args[WF_MBARRIER], thread))) return threads;
    for (uint32_t i = 0; i < threads.count; ++i) issue_with_signal(m, op, (wf_threads){threads.at + i, 1});
    return (wf_threads){0};
  }
  if (op->args[WF_SOURCE]) wf_record(m, op, threads, request_for(op, WF_SOURCE));
  if (op->args[WF_ADDRESS]) wf_record(m, op, threads, request_for(op, WF_ADDRESS));
  if (op->args[WF_ADDRESS] && wf_has_part(m->slice, op, WF_PART_KEEPS_VALUE))
    WF_EACH_THREAD (thread, threads) land(m, op, wf_get(m, op->args[WF_ADDRESS], thread), thread);
  return (wf_threads){0};
}

void wf_step_queue(wf_machine *m, const wf_op *op, wf_threads threads) {
  WF_EACH_THREAD (thread, threads) {
    if (op->code == WF_OP_COMMIT || op->flags & WF_COMMITS)
      wf_add_note(m, WF_LOG_COMMIT + op->variant, thread, (wf_note){0});
    if (op->code == WF_OP_COMMIT) continue;
    const wf_notes *commits = wf_notes_of(m->trace, WF_LOG_COMMIT + op->variant, thread);
    uint64_t pending = wf_get_or(m, op->args[WF_COUNT], thread, 0);
    if (pending >= commits->count) continue;
    wf_note wait = {.covers = commits->at[commits->count - 1 - pending].time};
    if (op->variant == WF_QUEUE_BULK) wf_add_note(m, WF_LOG_READ_WAIT, thread, wait);
    if (!(op->flags & WF_READS_ONLY)) wf_add_note(m, WF_LOG_WAIT + op->variant, thread, wait);
  }
  m->trace->steps += 4ULL * threads.count;
}

void wf_step_fence(wf_machine *m, const wf_op *op, wf_threads threads) {
  bool proxy = op->variant == WF_FENCE_PROXY;
  if (op->variant == WF_FENCE_MEMORY && (op->flags & (WF_ACQUIRE | WF_RELEASE)) == WF_ACQUIRE) return;
  WF_EACH_THREAD (thread, threads) {
    wf_note note = {.view = m->views[thread]};
    if (!proxy || !(op->flags & WF_GLOBAL_ONLY)) wf_add_note(m, WF_LOG_FENCE + op->variant, thread, note);
    if (proxy && !(op->flags & WF_SHARED_ONLY)) wf_add_note(m, WF_LOG_GLOBAL_PROXY_FENCE, thread, note);
  }
  m->trace->steps += 4ULL * threads.count;
}
