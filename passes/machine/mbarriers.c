// mbarriers. A copy counts as landed once it is issued, since only its waiters learn of it. A tensor copy has
// no visible size, so its phase ends only when no thread can run: by then all its copies have been issued.
#include "machine/machine.h"

struct wf_mbarrier {
  int64_t count, pending;
  wf_phase *phase; // null while not initialised
  bool queued;     // in awaiting_copies
};

static wf_mbarrier *find(const wf_machine *m, uint64_t address) {
  wf_mbarrier *bar = (wf_mbarrier *)(uintptr_t)wf_map_get(&m->mbarriers, address & UINT32_MAX);
  return bar && bar->phase ? bar : NULL;
}

bool wf_is_initialised(const wf_machine *m, uint64_t address) { return find(m, address) != NULL; }

static void next_phase(wf_machine *m, wf_mbarrier *bar) {
  wf_phase *next = WF_NEW(m->arena, wf_phase);
  *next = (wf_phase){.previous = bar->phase, .number = bar->phase ? bar->phase->number + 1 : 0};
  *bar = (wf_mbarrier){bar->count, bar->count, next, false};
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

bool wf_finish_hidden_copies(wf_machine *m) {
  if (!m->awaiting_copies.count) return false;
  next_phase(m, m->awaiting_copies.at[0]);
  ++m->awaiting_copies.at;
  --m->awaiting_copies.count;
  --m->awaiting_copies.capacity;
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

wf_phase *wf_count_copy(wf_machine *m, const wf_op *op, wf_threads thread, uint64_t address, uint64_t bytes) {
  wf_mbarrier *bar = find(m, address);
  if (!bar) return NULL;
  wf_phase *phase = bar->phase;
  record_use(m, op, thread, &address, phase);
  phase->hidden_copies += (op->flags & WF_TENSOR_MAP) != 0;
  phase->expected_bytes -= (int64_t)bytes;
  settle(m, bar);
  return phase;
}

static void initialise(wf_machine *m, const wf_op *op, wf_threads threads) {
  record_use(m, op, threads, NULL, NULL);
  if (op->code == WF_OP_MBARRIER_INVALIDATE) return;
  WF_EACH_THREAD (thread, threads) {
    wf_mbarrier *bar = WF_NEW(m->arena, wf_mbarrier);
    bar->count = (int64_t)(wf_get(m, op->args[WF_COUNT], thread) & UINT32_MAX);
    next_phase(m, bar);
    *wf_map_slot(m->arena, &m->mbarriers, wf_get(m, op->args[WF_MBARRIER], thread) & UINT32_MAX) =
        (uintptr_t)bar;
  }
}

// Returns the phase that was arrived on.
static wf_phase *arrive(wf_machine *m, const wf_op *op, wf_mbarrier *bar, uint32_t thread) {
  wf_phase *phase = bar->phase;
  int64_t count =
      op->flags & WF_INCREMENTS ? 0 : (int64_t)(wf_get_or(m, op->args[WF_COUNT], thread, 1) & UINT32_MAX);
  if (op->code == WF_OP_SIGNAL)
    wf_add_note(m, WF_LOG_SIGNAL + op->variant, thread, (wf_note){.phase = phase});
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
    states[i] = arrive(m, op, bar, run.at[i])->number;
  }
}

// Waiters run before an arrival opens the next phase, because only the current and the previous one can be
// told apart.
static bool must_wait_to_arrive(wf_machine *m, const wf_op *op, wf_threads threads) {
  bool counts = !(op->flags & WF_INCREMENTS) && wf_get_or(m, op->args[WF_COUNT], threads.at[0], 1);
  bool reopens = false;
  for (uint32_t begin = 0; begin < threads.count; begin += run_at(m, op, threads, begin).count) {
    const wf_mbarrier *bar = find(m, wf_get(m, op->args[WF_MBARRIER], threads.at[begin]));
    if (!bar || (counts && !bar->pending)) return true;
    reopens |= bar->phase->previous && bar->pending == bar->count;
  }
  return m->gives_way = reopens && m->has_company && !m->insists;
}

static wf_threads step_arrive(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (must_wait_to_arrive(m, op, threads)) return threads;
  for (uint32_t begin = 0; begin < threads.count;) {
    wf_threads run = run_at(m, op, threads, begin);
    uint64_t address = wf_get(m, op->args[WF_MBARRIER], run.at[0]);
    if (!op->args[WF_MASK]) arrive_at(m, op, run, address, m->buffer + begin);
    for (uint64_t mask = wf_get_or(m, op->args[WF_MASK], run.at[0], 0) & UINT16_MAX; mask; mask &= mask - 1)
      arrive_at(m, op, run, wf_in_block(m, address, (uint64_t)__builtin_ctzll(mask)), m->buffer + begin);
    begin += run.count;
  }
  if (op->bits) wf_set_values(m, op, threads, m->buffer);
  return (wf_threads){0};
}

static bool passes(const wf_machine *m, const wf_op *op, uint32_t thread) {
  const wf_mbarrier *bar = find(m, wf_get(m, op->args[WF_MBARRIER], thread));
  uint64_t wanted = wf_get(m, op->args[WF_VALUE], thread);
  return bar && (op->flags & WF_PARITY ? (bar->phase->number ^ wanted) & 1 : bar->phase->number != wanted);
}

static void observe(wf_machine *m, const wf_op *op, wf_acquirer *cache, uint32_t thread) {
  wf_phase *ended = find(m, wf_get(m, op->args[WF_MBARRIER], thread))->phase->previous;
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
