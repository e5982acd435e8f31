// mbarriers. A copy counts as landed once it is issued, since only its waiters learn of it. A tensor copy has
// no visible size, so its phase ends only when no thread can run: by then all its copies have been issued.
#include "machine/watcher.h"

// The least claims of an arrival that is held back.
enum { OVERTAKES_WAIT = 1, OVERTAKES_TEST };

struct wf_mbarrier {
  int64_t count, pending;
  wf_phase *phase; // null while not initialised
  bool queued;     // in awaiting_copies
  wf_location at;
  uint64_t first_target;         // of this phase's copies
  uint32_t passes, usual_passes; // of waits: since this phase began, and the most in any earlier one
  bool has_blocked_waiter;       // some wait on it does not give up
  bool has_new_waiter;           // a repair waits on it
};

static wf_mbarrier *find(const wf_machine *m, uint64_t address) {
  wf_mbarrier *bar = (wf_mbarrier *)(uintptr_t)wf_map_get(&m->mbarriers, address & UINT32_MAX);
  return bar && bar->phase ? bar : NULL;
}

bool wf_is_initialised(const wf_machine *m, uint64_t address) { return find(m, address) != NULL; }

// Whether a thread's wait, at `time`, is sure to come before all the arrivals that `phase` has had. One
// thread that has waited for a later wgmma speaks for its warpgroup.
static bool precedes_arrivals(const wf_machine *m, const wf_phase *phase, uint32_t thread, uint32_t time) {
  const uint32_t *known = phase->released.times;
  if (!known || known[thread] > time) return known != NULL;
  const wf_note *product = wf_note_after(wf_notes_of(m->trace, WF_LOG_WAIT + WF_QUEUE_WGMMA, thread), time);
  uint32_t first = thread / WF_WARPGROUP_SIZE * WF_WARPGROUP_SIZE;
  for (uint32_t member = first; product && member < first + WF_WARPGROUP_SIZE; ++member)
    if (known[member] > product->time) return true;
  return false;
}

// A parity tells only two phases apart, so a waiter that the next phase can overtake may hang.
static void check_new_waiters(wf_machine *m, const wf_phase *ending) {
  const uint32_t *seen = ending->previous ? ending->previous->seen : NULL;
  for (uint32_t thread = 0; seen && thread < m->width; ++thread)
    if (seen[thread] && !precedes_arrivals(m, ending, thread, seen[thread])) wf_end(m, WF_END_DEADLOCK, 0);
  m->trace->steps += m->width;
}

wf_tally wf_tally_mbarrier(const wf_machine *m, uint64_t address) {
  const wf_mbarrier *bar = find(m, address);
  if (!bar) return (wf_tally){0};
  int64_t bytes = bar->phase->hidden_copies ? 0 : bar->phase->expected_bytes;
  return (wf_tally){true, bar->phase->number, bar->count - bar->pending, bar->count, bytes};
}

static void next_phase(wf_machine *m, wf_mbarrier *bar) {
  if (bar->has_new_waiter) check_new_waiters(m, bar->phase);
  wf_phase *next = WF_NEW(m->arena, wf_phase);
  *next = (wf_phase){.previous = bar->phase,
                     .number = bar->phase ? bar->phase->number + 1 : 0,
                     .mbarrier = bar->at.object,
                     .offset = bar->at.offset};
  *bar = (wf_mbarrier){bar->count,
                       bar->count,
                       next,
                       .at = bar->at,
                       .usual_passes = WF_MAX(bar->passes, bar->usual_passes),
                       .has_blocked_waiter = bar->has_blocked_waiter,
                       .has_new_waiter = bar->has_new_waiter};
  ++m->progress;
}

static void settle(wf_machine *m, wf_mbarrier *bar) {
  if (bar->pending < 0) wf_end(m, WF_END_MISCOUNT, 0);
  if (bar->pending || bar->queued) return;
  bar->queued = bar->phase->hidden_copies != 0;
  if (bar->queued)
    WF_PUSH(m->arena, m->awaiting_copies, bar);
  else if (!bar->phase->expected_bytes)
    next_phase(m, bar);
}

static void finish_copies(wf_machine *m, wf_mbarrier *bar) {
  uint32_t kept = 0;
  WF_EACH (other, m->awaiting_copies)
    if (*other != bar) m->awaiting_copies.at[kept++] = *other;
  m->awaiting_copies.count = kept;
  next_phase(m, bar);
}

bool wf_unblock_mbarriers(wf_machine *m) {
  // In a cluster, a peer that is held back may have its part of a multicast still to issue.
  if (m->best_claim && (!m->awaiting_copies.count || (m->blocks > 1 && m->holds_copier))) {
    m->holds_copier = false;
    m->granted_claim = m->best_claim;
    m->best_claim = 0;
    ++m->progress;
    return true;
  }
  if (!m->awaiting_copies.count) return false;
  finish_copies(m, m->awaiting_copies.at[0]);
  return true;
}

static void record_use(wf_machine *m, const wf_op *op, wf_threads threads, const uint64_t *addresses,
                       wf_phase *phase) {
  bool plain = op->code == WF_OP_MBARRIER_INIT || op->code == WF_OP_MBARRIER_INVALIDATE;
  wf_record(m, op, threads,
            (wf_request){.pointer = op->args[WF_MBARRIER],
                         .addresses = addresses,
                         .bytes = WF_MBARRIER_BYTES,
                         .flags = WF_EVENT_MBARRIER | (plain ? 0 : WF_EVENT_STRONG) |
                                  (op->code == WF_OP_MBARRIER_TEST ? 0 : WF_EVENT_WRITES),
                         .phase = phase});
}

wf_phase *wf_count_copy(wf_machine *m, const wf_op *op, wf_threads thread, uint64_t address,
                        uint64_t target) {
  wf_mbarrier *bar = find(m, address);
  if (!bar) return NULL;
  // No phase fills one buffer twice.
  if (bar->queued && bar->first_target == target) finish_copies(m, bar);
  if (!bar->first_target) bar->first_target = target;
  wf_phase *phase = bar->phase;
  record_use(m, op, thread, &address, phase);
  phase->hidden_copies += (op->flags & WF_TENSOR_MAP) != 0;
  phase->expected_bytes -= (int64_t)wf_get_or(m, op->args[WF_COUNT], thread.at[0], 0);
  settle(m, bar);
  return phase;
}

static void initialise(wf_machine *m, const wf_op *op, wf_threads threads) {
  record_use(m, op, threads, NULL, NULL);
  if (op->code == WF_OP_MBARRIER_INVALIDATE) return;
  WF_EACH_THREAD (thread, threads) {
    wf_mbarrier *bar = WF_NEW(m->arena, wf_mbarrier);
    bar->count = (int64_t)(wf_get(m, op->args[WF_COUNT], thread) & UINT32_MAX);
    bar->at = wf_locate(m, op->args[WF_MBARRIER], wf_get(m, op->args[WF_MBARRIER], thread), thread);
    next_phase(m, bar);
    *wf_map_slot(m->arena, &m->mbarriers, wf_get(m, op->args[WF_MBARRIER], thread) & UINT32_MAX) =
        (uintptr_t)bar;
  }
}

static void note_arrival(wf_machine *m, uint32_t thread, const wf_phase *phase) {
  uint32_t first = thread / WF_WARP_SIZE * WF_WARP_SIZE;
  const wf_notes *notes = wf_notes_of(m->trace, WF_LOG_ARRIVAL, first);
  if (!notes->count || WF_LAST(*notes).time != wf_now(m))
    wf_add_note(m, WF_LOG_ARRIVAL, first, (wf_note){.phase = phase});
}

// Returns the phase that was arrived on.
static wf_phase *arrive(wf_machine *m, const wf_op *op, wf_mbarrier *bar, uint32_t thread) {
  wf_phase *phase = bar->phase;
  m->threads[thread].has_waited = false;
  int64_t count =
      op->flags & WF_INCREMENTS ? 0 : (int64_t)(wf_get_or(m, op->args[WF_COUNT], thread, 1) & UINT32_MAX);
  if (op->code == WF_OP_SIGNAL)
    wf_add_note(m, WF_LOG_SIGNAL + op->variant, thread, (wf_note){.phase = phase});
  else
    note_arrival(m, thread, phase);
  if (op->flags & WF_RELAXED)
    wf_release_fenced(m, &phase->released, thread);
  else if (op->code != WF_OP_SIGNAL || op->variant != WF_QUEUE_COPY)
    wf_release_thread(m, &phase->released, thread);
  phase->expected_bytes += wf_signed(wf_get_or(m, op->args[WF_VALUE], thread, 0), 32);
  bar->pending -= count;
  if (op->flags & WF_DROPS) bar->count -= count;
  settle(m, bar);
  return phase;
}

// The threads from `begin` that name one mbarrier.
static wf_threads run_at(const wf_machine *m, const wf_op *op, wf_threads threads, uint32_t begin) {
  wf_threads run = {threads.at + begin, 1};
  uint64_t address = wf_get(m, op->args[WF_MBARRIER], run.at[0]);
  while (begin + run.count < threads.count && wf_get(m, op->args[WF_MBARRIER], run.at[run.count]) == address)
    ++run.count;
  return run;
}

static void arrive_at(wf_machine *m, const wf_op *op, wf_threads run, uint64_t address, uint64_t *states) {
  wf_mbarrier *bar = find(m, address);
  if (!bar) return;
  wf_phase *first = bar->phase;
  for (uint32_t i = 0; i < run.count; ++i) states[i] = address;
  record_use(m, op, run, states, first);
  for (uint32_t i = 0; i < run.count; ++i) {
    if (bar->phase != first && m->launch->stops_at_overrun) wf_end(m, WF_END_MISCOUNT, 0);
    wf_watcher *watcher = m->launch->watcher;
    if (watcher && wf_get_or(m, op->args[WF_COUNT], run.at[i], 1))
      watcher->arrival(
          watcher, m,
          (wf_arrival){op, run.at[i], address & UINT32_MAX, bar->phase->number, (uint32_t)bar->count});
    states[i] = arrive(m, op, bar, run.at[i])->number;
  }
}

// Whether the arrival's outermost loop fills buffers.
static bool issues_copies(const wf_machine *m, const wf_op *arrival) {
  const wf_loop *loop = arrival->block->loop;
  while (loop->parent) loop = loop->parent;
  return m->slice->loops[loop->id].loads_in_bulk;
}

// A role that lacks its wait would go round the ring alone, and leave its partner waiting for a phase that is
// long gone. So an arrival in a phase that its waiters have not all looked at is held until nothing else can
// run. Then the earliest phase goes first, and of equals one that has waited to fill a buffer, or else the
// thread that waited last. One that would overtake a known waiter goes last.
static bool is_held_back(wf_machine *m, const wf_op *op, const wf_mbarrier *bar, uint32_t thread) {
  if (bar->passes >= WF_MAX(bar->usual_passes, 1) || !op->block->loop || !m->has_company) return false;
  WF_EACH (loop, m->program->loops)
    if (m->slice->loops[(*loop)->id].polls) return false;
  const wf_thread *own = &m->threads[thread];
  const bool copies = issues_copies(m, op);
  uint64_t claim =
      (uint64_t)~bar->phase->number << 33 | (uint64_t)(copies && own->has_waited) << 32 | own->waited_at;
  if (bar->usual_passes) claim = bar->has_blocked_waiter ? OVERTAKES_WAIT : OVERTAKES_TEST;
  if (m->granted_claim && claim >= m->granted_claim) {
    m->granted_claim = 0;
    m->insists = true;
    return false;
  }
  m->holds_copier |= copies;
  m->best_claim = WF_MAX(m->best_claim, claim);
  return true;
}

// Waiters run before an arrival opens the next phase, because only the current and the previous one can be
// told apart.
static bool must_wait_to_arrive(wf_machine *m, const wf_op *op, wf_threads threads) {
  bool counts = !(op->flags & WF_INCREMENTS) && wf_get_or(m, op->args[WF_COUNT], threads.at[0], 1);
  bool reopens = false;
  for (uint32_t begin = 0; begin < threads.count; begin += run_at(m, op, threads, begin).count) {
    wf_mbarrier *bar = find(m, wf_get(m, op->args[WF_MBARRIER], threads.at[begin]));
    // Only a ring that lacks a wait comes round to a phase whose copies are still in flight.
    if (bar && bar->queued && counts) finish_copies(m, bar);
    if (!bar || (counts && !bar->pending)) return true;
    if (!begin && bar->pending == bar->count && is_held_back(m, op, bar, threads.at[0])) return true;
    reopens |= bar->phase->previous && bar->pending == bar->count;
  }
  return m->gives_way = reopens && m->has_company && !m->insists;
}

// A role that waits for nothing lets the waiters of a phase that it has ended use the data before it goes on.
static wf_threads pause_after_arrival(wf_machine *m, wf_threads threads) {
  WF_EACH_THREAD (thread, threads) m->threads[thread].state = WF_RELEASED;
  m->gives_way = true;
  return threads;
}

// Returns those that have yet to arrive.
static wf_threads end_pause(wf_machine *m, wf_threads threads) {
  wf_threads rest = wf_new_threads(m, threads.count);
  WF_EACH_THREAD (thread, threads) {
    if (m->threads[thread].state == WF_FREE) rest.at[rest.count++] = (uint16_t)thread;
    m->threads[thread].state = WF_FREE;
  }
  m->gives_way = rest.count != 0;
  return rest;
}

static wf_threads step_arrive(wf_machine *m, const wf_op *op, wf_threads threads) {
  WF_EACH_THREAD (thread, threads)
    if (m->threads[thread].state == WF_RELEASED) return end_pause(m, threads);
  if (must_wait_to_arrive(m, op, threads)) return threads;
  const uint32_t progress = m->progress;
  const bool runs_free = op->block->loop && m->has_company && !m->threads[threads.at[0]].has_waited;
  for (uint32_t begin = 0; begin < threads.count;) {
    wf_threads run = run_at(m, op, threads, begin);
    uint64_t address = wf_get(m, op->args[WF_MBARRIER], run.at[0]);
    if (!op->args[WF_MASK]) arrive_at(m, op, run, address, m->buffer + begin);
    for (uint64_t mask = wf_get_or(m, op->args[WF_MASK], run.at[0], 0) & UINT16_MAX; mask; mask &= mask - 1)
      arrive_at(m, op, run, wf_in_block(m, address, (uint64_t)__builtin_ctzll(mask)), m->buffer + begin);
    begin += run.count;
  }
  if (op->bits) wf_set_values(m, op, threads, m->buffer);
  return runs_free && m->progress != progress ? pause_after_arrival(m, threads) : (wf_threads){0};
}

static bool passes(const wf_machine *m, const wf_op *op, uint32_t thread) {
  const wf_mbarrier *bar = find(m, wf_get(m, op->args[WF_MBARRIER], thread));
  uint64_t wanted = wf_get(m, op->args[WF_VALUE], thread);
  return bar && (op->flags & WF_PARITY ? (bar->phase->number ^ wanted) & 1 : bar->phase->number != wanted);
}

// A repair's parity is the low bit of the item's turn plus the turns that it lags. Passing on any other phase
// than that one is luck.
static void count_visit(wf_machine *m, const wf_op *wait, wf_mbarrier *bar, uint32_t thread) {
  const wf_op *sum = wait->args[WF_VALUE]->args[0];
  if (bar->phase->number + sum->args[1]->number != wf_get(m, sum->args[0], thread) + 1)
    wf_end(m, WF_END_DEADLOCK, 0);
  bar->has_new_waiter = true;
  struct wf_ring_position *at = &m->threads[thread].rings[wait->variant - 1];
  at->slot = (at->slot + 1) % (uint32_t)wait->number;
  at->turn += !at->slot;
}

static void observe(wf_machine *m, const wf_op *op, wf_acquirer *cache, uint32_t thread) {
  wf_mbarrier *bar = find(m, wf_get(m, op->args[WF_MBARRIER], thread));
  wf_phase *ended = bar->phase->previous;
  bar->has_blocked_waiter |= op->flags & WF_BLOCKS || wf_has_part(m->slice, op, WF_PART_POLLS);
  bar->passes += m->threads[thread].waited_on != bar->phase;
  m->threads[thread].waited_on = bar->phase;
  m->threads[thread].has_waited = true;
  m->threads[thread].waited_at = wf_now(m);
  if (op->flags & WF_INSERTED && op->variant) count_visit(m, op, bar, thread);
  if (ended && !(op->flags & WF_RELAXED && !m->slice->orders_global))
    wf_acquire_thread(m, cache, &ended->released, thread);
  for (; ended && !(ended->seen && ended->seen[thread]); ended = ended->previous) {
    if (!ended->seen) ended->seen = WF_NEW_ARRAY(m->arena, uint32_t, m->width);
    ended->seen[thread] = wf_now(m);
  }
}

static wf_threads step_test(wf_machine *m, const wf_op *op, wf_threads threads) {
  bool blocks = op->flags & WF_BLOCKS || wf_has_part(m->slice, op, WF_PART_POLLS);
  uint32_t passed = 0;
  for (uint32_t i = 0; i < threads.count; ++i) {
    bool same =
        i &&
        wf_get(m, op->args[WF_MBARRIER], threads.at[i]) ==
            wf_get(m, op->args[WF_MBARRIER], threads.at[i - 1]) &&
        wf_get(m, op->args[WF_VALUE], threads.at[i]) == wf_get(m, op->args[WF_VALUE], threads.at[i - 1]);
    passed += m->buffer[i] = same ? m->buffer[i - 1] : passes(m, op, threads.at[i]);
  }
  if (blocks && !passed) return threads;
  if (op->bits) wf_set_values(m, op, threads, m->buffer);
  wf_threads through = wf_new_threads(m, passed), waiting = wf_new_threads(m, threads.count - passed);
  for (uint32_t i = 0; i < threads.count; ++i) {
    wf_threads *list = m->buffer[i] ? &through : &waiting;
    list->at[list->count++] = threads.at[i];
  }
  record_use(m, op, blocks ? through : threads, NULL, NULL);
  wf_acquirer cache = {0};
  WF_EACH_THREAD (thread, through) observe(m, op, &cache, thread);
  return blocks ? waiting : (wf_threads){0};
}

wf_threads wf_step_mbarrier(wf_machine *m, const wf_op *op, wf_threads threads) {
  m->trace->steps += threads.count;
  if (op->code == WF_OP_MBARRIER_TEST) return step_test(m, op, threads);
  if (op->code == WF_OP_MBARRIER_ARRIVE || op->code == WF_OP_SIGNAL) return step_arrive(m, op, threads);
  initialise(m, op, threads);
  return (wf_threads){0};
}
