// Shuffles, votes and the like. They make lanes meet, but order no memory, except to pass on an acquire.
#include "machine/machine.h"

#include "ir/compute.h"
#include "machine/watcher.h"

typedef struct warp {
  const wf_machine *m;
  const wf_op *op;
  uint32_t first;   // thread
  uint32_t present; // lanes
} warp;

static uint64_t offered(const warp *w, uint32_t lane) {
  return wf_get(w->m, w->op->args[WF_VALUE], w->first + lane);
}

// Negative if it is out of range.
static int source_of(const warp *w, uint32_t lane) {
  uint64_t control = wf_get(w->m, w->op->args[WF_COUNT], w->first + lane);
  int by = (int)(wf_get(w->m, w->op->args[WF_SOURCE], w->first + lane) % WF_WARP_SIZE), self = (int)lane;
  int segment = (int)(control >> 8 & 31), limit = (self & segment) | ((int)(control & 31) & ~segment);
  int from = w->op->variant == WF_SHUFFLE_UP     ? self - by
             : w->op->variant == WF_SHUFFLE_DOWN ? self + by
             : w->op->variant == WF_SHUFFLE_XOR  ? self ^ by
                                                 : (self & segment) | (by & ~segment);
  bool valid = w->op->variant == WF_SHUFFLE_UP ? from >= limit : from <= limit;
  return valid ? from : -1;
}

uint32_t wf_shuffle_source(const wf_machine *m, const wf_op *op, uint32_t thread) {
  uint32_t lane = thread % WF_WARP_SIZE;
  int from = source_of(&(warp){m, op, thread - lane, 0}, lane);
  return from < 0 ? lane : (uint32_t)from;
}

static uint64_t shuffle(const warp *w, uint32_t lane) {
  int from = source_of(w, lane);
  if (w->op->flags & WF_VALIDITY) return from >= 0;
  return offered(w, from >= 0 && w->present >> from & 1 ? (uint32_t)from : lane) & UINT32_MAX;
}

static uint64_t gather(const warp *w, uint32_t lanes, uint32_t own) {
  uint64_t result = 0;
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    uint32_t lane = (uint32_t)__builtin_ctz(rest);
    uint64_t value = offered(w, lane);
    if (w->op->code == WF_OP_REDUCE)
      result = rest == lanes ? value : wf_compute(w->op->variant, 32, 32, result, value, 0);
    else
      result |= (uint64_t)(w->op->code == WF_OP_MATCH ? value == offered(w, own) : value != 0) << lane;
  }
  return result;
}

static uint32_t mask_of(const warp *w, uint32_t thread) {
  return (uint32_t)wf_get_or(w->m, w->op->args[WF_MASK], thread, w->present);
}

static void exchange(const warp *w, wf_threads lanes, uint64_t *results) {
  for (uint32_t i = 0; i < lanes.count; ++i) {
    uint32_t thread = lanes.at[i], mask = mask_of(w, thread);
    if (w->op->code == WF_OP_SHUFFLE)
      results[i] = shuffle(w, thread - w->first);
    else if (i && w->op->code != WF_OP_MATCH && mask == mask_of(w, lanes.at[i - 1]))
      results[i] = results[i - 1];
    else
      results[i] = gather(w, mask & w->present, thread - w->first);
  }
}

static bool misses_a_lane(const warp *w, wf_threads lanes) {
  uint32_t absent = w->m->live_lanes[w->first / WF_WARP_SIZE] & ~w->present;
  for (uint32_t i = 0; absent && i < lanes.count; ++i)
    if (mask_of(w, lanes.at[i]) & absent) return true;
  return false;
}

// Experts let one lane acquire a flag for its warp, and tell the others what it found:
//
//   if (lane == 0) old = atom_or_acq_rel(flag, bit);
//   old = __shfl_sync(~0u, old, 0);
static bool tells_of_acquire(const wf_op *op) {
  const wf_op *value = op->code == WF_OP_SHUFFLE ? op->args[WF_VALUE] : NULL;
  for (uint32_t i = 0; value && value->incoming && i < value->block->predecessors.count; ++i)
    if (value->incoming[i]->code == WF_OP_ATOMIC && value->incoming[i]->flags & WF_ACQUIRE) return true;
  return false;
}

// Each lane learns what the lane that it reads has acquired, and nothing of that lane's own accesses.
static void learn_from_sources(wf_machine *m, const warp *w, wf_threads lanes) {
  const wf_view *known = NULL;
  wf_channel told = {0};
  wf_acquirer cache = {0};
  WF_EACH_THREAD (thread, lanes) {
    const uint32_t from = wf_shuffle_source(m, w->op, thread), source = w->first + from;
    if (source == thread || !(w->present >> from & 1) || !m->views[source]) continue;
    if (m->views[source] != known) {
      told = (wf_channel){0};
      cache = (wf_acquirer){0};
      wf_release(m->arena, m->width, &told, known = m->views[source], source, 0);
    }
    wf_acquire_thread(m, &cache, &told, thread);
  }
}

wf_threads wf_step_exchange(wf_machine *m, const wf_op *op, wf_threads threads) {
  for (uint32_t begin = 0, end = 0; begin < threads.count; begin = end) {
    warp w = {m, op, threads.at[begin] / WF_WARP_SIZE * WF_WARP_SIZE, 0};
    for (; end < threads.count && threads.at[end] - w.first < WF_WARP_SIZE; ++end)
      w.present |= 1U << (threads.at[end] - w.first);
    wf_threads lanes = {threads.at + begin, end - begin};
    if (m->has_company && !m->insists && misses_a_lane(&w, lanes)) return threads;
    exchange(&w, lanes, m->buffer + begin);
    if (tells_of_acquire(op)) learn_from_sources(m, &w, lanes);
  }
  wf_set_values(m, op, threads, m->buffer);
  m->registers[op->id].raw = op->code == WF_OP_SHUFFLE && op->bits > 1 ? wf_raw(m, op->args[WF_VALUE]) : 0;
  return (wf_threads){0};
}
