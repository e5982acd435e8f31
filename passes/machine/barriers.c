// Warp, block and cluster barriers. Threads that have exited are not waited for, and publish nothing.
#include "machine/watcher.h"

typedef struct barrier {
  uint32_t arrived[WF_MAX_WARPS], waiting[WF_MAX_WARPS]; // lanes
  uint32_t again[WF_MAX_WARPS];                          // lanes that had arrived before, and count twice
  uint32_t expected;                                     // threads; zero for the whole block
  uint32_t voters, votes;
  const wf_op *first; // the operation that opened the phase; null while it is idle
  wf_channel released;
} barrier;

struct wf_block_barriers {
  barrier ids[WF_BARRIER_IDS];
  uint32_t phases[WF_BARRIER_IDS]; // that have ended
  struct last_phase {
    uint32_t time, waiters[WF_MAX_WARPS];
    bool has_new_waiter; // a repair has waited for the user's arrivals, then or earlier
  } last[WF_BARRIER_IDS];
};

typedef struct cluster_round {
  wf_channel to_all;
  wf_channel to_block[WF_MAX_BLOCKS]; // what a fence of the block's scope published
} cluster_round;

struct wf_cluster_barrier {
  WF_VEC(cluster_round) ended;
  cluster_round current;
};

static uint32_t warps_per_block(const wf_machine *m) { return m->stride / WF_WARP_SIZE; }

static bool is_complete(const wf_machine *m, const barrier *b, uint32_t block) {
  uint32_t present = 0, missing = 0;
  for (uint32_t warp = 0; warp < warps_per_block(m); ++warp) {
    uint32_t absent = m->live_lanes[block * warps_per_block(m) + warp] & ~b->arrived[warp];
    present += b->arrived[warp] && !absent;
    present += b->again[warp] && !(m->live_lanes[block * warps_per_block(m) + warp] & ~b->again[warp]);
    missing += absent != 0;
  }
  return b->first && (b->expected ? present * WF_WARP_SIZE >= b->expected : !missing);
}

static bool try_complete(wf_machine *m, barrier *b, uint32_t block) {
  if (!is_complete(m, b, block)) return false;
  wf_acquirer cache = {0};
  const wf_view *common = NULL;
  for (uint32_t warp = 0; warp < warps_per_block(m); ++warp)
    for (uint32_t lanes = b->waiting[warp]; lanes; lanes &= lanes - 1) {
      uint32_t thread = block * m->stride + warp * WF_WARP_SIZE + (uint32_t)__builtin_ctz(lanes);
      // Each waiter has released all that it knew, so the channel alone is its new view.
      if (!common) {
        wf_set_view(m, thread, NULL);
        wf_acquire_thread(m, &cache, &b->released, thread);
        common = m->views[thread];
      }
      wf_set_view(m, thread, common);
      m->threads[thread].state = WF_RELEASED;
      m->threads[thread].result = b->votes << 1 | (b->votes == b->voters);
    }
  struct last_phase *last = &m->barriers[block].last[b - m->barriers[block].ids];
  last->time = m->trace->moments.count - 1;
  memcpy(last->waiters, b->waiting, sizeof last->waiters);
  *b = (barrier){0};
  ++m->barriers[block].phases[b - m->barriers[block].ids];
  ++m->progress;
  return true;
}

// The arrivals of one repair carry its number. One that meets any other has paired up wrongly.
static bool belong_together(const wf_op *a, const wf_op *b) { return a->number == b->number; }

wf_tally wf_tally_barrier(const wf_machine *m, uint32_t block, uint64_t id) {
  const barrier *b = &m->barriers[block].ids[id % WF_BARRIER_IDS];
  wf_tally tally = {true, m->barriers[block].phases[id % WF_BARRIER_IDS], 0, b->expected, 0};
  for (uint32_t warp = 0; warp < warps_per_block(m); ++warp)
    tally.arrived += b->arrived[warp] ? WF_WARP_SIZE : 0;
  return tally;
}

static void show_arrival(wf_machine *m, const wf_op *op, uint32_t thread) {
  uint64_t id = wf_get(m, op->args[WF_ADDRESS], thread) % WF_BARRIER_IDS;
  wf_arrival arrival = {op, thread, id, m->barriers[thread / m->stride].phases[id],
                        (uint32_t)wf_get_or(m, op->args[WF_COUNT], thread, 0)};
  m->launch->watcher->arrival(m->launch->watcher, m, arrival);
}

// Whether the thread waited in the last phase, or has heard from one that did since it ended.
static bool knows_of_end(wf_machine *m, const struct last_phase *last, uint32_t thread) {
  const uint32_t first = thread / m->stride * m->stride, local = thread - first;
  if (!last->time || last->waiters[local / WF_WARP_SIZE] >> local % WF_WARP_SIZE & 1) return true;
  for (uint32_t warp = 0; warp < warps_per_block(m); ++warp)
    for (uint32_t lanes = last->waiters[warp]; lanes; lanes &= lanes - 1, ++m->trace->steps)
      if (wf_known_time(m->views[thread], first + warp * WF_WARP_SIZE + (uint32_t)__builtin_ctz(lanes)) >
          last->time)
        return true;
  return false;
}

// An arrival that can come before the last phase has ended may take the place of a repair's wait, which then
// hangs.
static void check_new_waiter(wf_machine *m, const wf_op *op, const barrier *b, uint32_t thread) {
  struct wf_block_barriers *own = &m->barriers[thread / m->stride];
  struct last_phase *last = &own->last[b - own->ids];
  last->has_new_waiter |= op->flags & WF_INSERTED && !op->number;
  if (!last->has_new_waiter) return;
  const bool arrives_twice = op->variant == WF_BARRIER_ARRIVE &&
                             b->arrived[thread % m->stride / WF_WARP_SIZE] >> thread % WF_WARP_SIZE & 1;
  if (arrives_twice || !knows_of_end(m, last, thread)) wf_end(m, WF_END_DEADLOCK, 0);
}

static barrier *arrive(wf_machine *m, const wf_op *op, uint32_t thread) {
  barrier *b = &m->barriers[thread / m->stride].ids[wf_get(m, op->args[WF_ADDRESS], thread) % WF_BARRIER_IDS];
  uint32_t warp = thread % m->stride / WF_WARP_SIZE, lane = 1U << thread % WF_WARP_SIZE;
  if (!b->first)
    *b = (barrier){.first = op, .expected = (uint32_t)wf_get_or(m, op->args[WF_COUNT], thread, 0)};
  m->trace->nudges += !belong_together(b->first, op);
  m->trace->mispairs |= b->first != op && !b->expected && !((b->first->flags | op->flags) & WF_INSERTED);
  check_new_waiter(m, op, b, thread);
  b->again[warp] |= b->arrived[warp] & lane;
  if (m->launch->watcher) show_arrival(m, op, thread);
  b->arrived[warp] |= lane;
  wf_release_thread(m, &b->released, thread);
  if (op->variant == WF_BARRIER_ARRIVE) return b;
  b->waiting[warp] |= lane;
  ++b->voters;
  b->votes += wf_get_or(m, op->args[WF_VALUE], thread, 0) != 0;
  m->held += m->threads[thread].state == WF_FREE;
  m->threads[thread].state = WF_WAITING;
  return b;
}

static bool ends_warp(wf_threads threads, uint32_t index) {
  return index + 1 == threads.count ||
         threads.at[index + 1] / WF_WARP_SIZE != threads.at[index] / WF_WARP_SIZE;
}

// Lets the released threads go, and returns those that still wait.
static wf_threads still_waiting(wf_machine *m, wf_threads threads) {
  uint32_t count = 0;
  WF_EACH_THREAD (thread, threads) count += m->threads[thread].state == WF_WAITING;
  if (count == threads.count) return threads;
  wf_threads waiting = count ? wf_new_threads(m, count) : (wf_threads){0};
  WF_EACH_THREAD (thread, threads) {
    m->held -= m->threads[thread].state == WF_RELEASED;
    if (waiting.at && m->threads[thread].state == WF_WAITING)
      waiting.at[waiting.count++] = (uint16_t)thread;
    else
      m->threads[thread].state = WF_FREE;
  }
  return waiting;
}

static uint64_t vote_result(const wf_op *op, uint32_t result) {
  return op->variant == WF_BARRIER_ALL     ? result & 1
         : op->variant == WF_BARRIER_COUNT ? result >> 1
                                           : result > 1;
}

// The usual case: a whole block comes to a plain barrier together. Returns false, having done nothing, if
// not.
static bool pass_together(wf_machine *m, const wf_op *op, wf_threads threads) {
  const wf_register *id = &m->registers[op->args[WF_ADDRESS]->id];
  const bool is_plain = op->variant == WF_BARRIER_SYNC && !op->bits && !op->args[WF_COUNT] && !id->varies;
  if (!is_plain || m->blocks > 1 || threads.count != wf_volume(m->launch->block) || m->held ||
      m->launch->watcher || m->barriers->ids[id->scalar % WF_BARRIER_IDS].first)
    return false;
  const uint32_t now = wf_now(m);
  uint32_t *times = WF_NEW_ARRAY(m->arena, uint32_t, m->width);
  wf_view *view = WF_NEW(m->arena, wf_view);
  *view = (wf_view){.times = times, .settled = now, .made_at = now + 1};
  const wf_view **views = m->views;
  for (size_t thread = 0; thread < threads.count; ++thread) {
    times[thread] = now;
    views[thread] = view;
  }
  m->frozen_views = NULL;
  m->trace->steps += m->width / 4;
  ++m->barriers->phases[id->scalar % WF_BARRIER_IDS];
  ++m->progress;
  return true;
}

wf_threads wf_step_barrier(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (!m->barriers) m->barriers = WF_NEW_ARRAY(m->arena, struct wf_block_barriers, m->blocks);
  if (pass_together(m, op, threads)) return (wf_threads){0};
  const barrier *completed = NULL;
  barrier *b = NULL;
  for (uint32_t i = 0; i < threads.count; ++i) {
    uint32_t thread = threads.at[i];
    wf_thread *state = &m->threads[thread];
    bool drains_again = op->variant == WF_BARRIER_DRAIN && state->state == WF_RELEASED && state->result > 1;
    if (state->state == WF_FREE || drains_again) b = arrive(m, op, thread);
    if (!b || !ends_warp(threads, i)) continue;
    if (b == completed && m->launch->stops_at_overrun) wf_end(m, WF_END_MISCOUNT, 0);
    // Arrivals that nobody waits for lack their other half, whatever the block's size.
    const bool is_awaited = b->voters != 0;
    if (try_complete(m, b, thread / m->stride) && is_awaited) completed = b;
    b = NULL;
  }
  for (uint32_t i = 0; op->bits && i < threads.count; ++i)
    m->buffer[i] = vote_result(op, m->threads[threads.at[i]].result);
  if (op->bits) wf_set_values(m, op, threads, m->buffer);
  const wf_thread *first = &m->threads[threads.at[0]];
  if (op->variant == WF_BARRIER_DRAIN && first->state == WF_RELEASED && first->result > 1) {
    m->gives_way = true;
    return threads;
  }
  return still_waiting(m, threads);
}

static void meet(wf_machine *m, uint32_t warp, uint32_t lanes) {
  wf_view *view = wf_meet_in_warp(m->arena, m->width, m->views, m->arrival_times, warp, lanes);
  view->made_at = m->trace->moments.count;
  for (; lanes; lanes &= lanes - 1)
    wf_set_view(m, warp * WF_WARP_SIZE + (uint32_t)__builtin_ctz(lanes), view);
}

static void try_warp(wf_machine *m, uint32_t warp, bool by_force) {
  wf_thread *lanes = &m->threads[(size_t)warp * WF_WARP_SIZE];
  for (uint32_t rest = m->live_lanes[warp]; rest;) {
    uint32_t mask = lanes[__builtin_ctz(rest)].mask, present = 0;
    for (uint32_t lane = 0; mask && lane < WF_WARP_SIZE; ++lane)
      present |= (uint32_t)(lanes[lane].mask == mask) << lane;
    rest &= (rest - 1) & ~present;
    if (!mask || (mask & m->live_lanes[warp] & ~present && !by_force)) continue;
    meet(m, warp, present);
    for (; present; present &= present - 1) {
      lanes[__builtin_ctz(present)].state = WF_RELEASED;
      lanes[__builtin_ctz(present)].mask = 0;
    }
    m->progress += m->has_company;
  }
}

wf_threads wf_step_warp_barrier(wf_machine *m, const wf_op *op, wf_threads threads) {
  // Only inputs that the kernel never gets keep lanes from a repair that stands beside ldmatrix.
  if (op->flags & WF_INSERTED && op->flags & WF_ALIGNED) {
    wf_meet_warps(m, threads);
    return (wf_threads){0};
  }
  for (uint32_t i = 0; i < threads.count; ++i) {
    uint32_t thread = threads.at[i];
    if (m->threads[thread].state == WF_FREE) {
      ++m->held;
      m->threads[thread].state = WF_WAITING;
      m->threads[thread].mask = (uint32_t)wf_get(m, op->args[WF_MASK], thread) | 1U << thread % WF_WARP_SIZE;
      m->arrival_times[thread] = wf_now(m);
    }
    if (ends_warp(threads, i)) try_warp(m, thread / WF_WARP_SIZE, m->insists);
  }
  m->trace->steps += 4ULL * threads.count;
  return still_waiting(m, threads);
}

void wf_meet_warps(wf_machine *m, wf_threads threads) {
  uint32_t lanes = 0;
  m->time = 0;
  for (uint32_t i = 0; i < threads.count; ++i) {
    lanes |= 1U << threads.at[i] % WF_WARP_SIZE;
    m->arrival_times[threads.at[i]] = wf_now(m);
    if (!ends_warp(threads, i)) continue;
    meet(m, threads.at[i] / WF_WARP_SIZE, lanes);
    lanes = 0;
  }
}

static void try_cluster(wf_machine *m) {
  struct wf_cluster_barrier *cluster = m->cluster;
  for (uint32_t thread = 0; thread < m->width; ++thread)
    if (m->live_lanes[thread / WF_WARP_SIZE] >> thread % WF_WARP_SIZE & 1 &&
        m->threads[thread].cluster_arrivals <= cluster->ended.count)
      return;
  WF_PUSH(m->arena, cluster->ended, cluster->current);
  cluster->current = (cluster_round){0};
  ++m->progress;
}

// A relaxed arrival publishes what came before the thread's fences, each as far as its scope reaches.
static void arrive_relaxed(wf_machine *m, cluster_round *round, uint32_t thread) {
  const wf_notes *fences = wf_notes_of(m->trace, WF_LOG_FENCE + WF_FENCE_MEMORY, thread);
  for (uint32_t i = fences->count; i-- > 0; ++m->trace->steps) {
    const wf_note *fence = &fences->at[i];
    if (m->trace->moments.at[fence->time].op->number == WF_FENCE_BEYOND_BLOCK) {
      wf_release(m->arena, m->width, &round->to_all, fence->view, thread, fence->time);
      return;
    }
    if (i + 1 == fences->count) wf_release_fenced(m, &round->to_block[thread / m->stride], thread);
  }
}

void wf_step_cluster_arrive(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (!m->cluster) m->cluster = WF_NEW(m->arena, struct wf_cluster_barrier);
  WF_EACH_THREAD (thread, threads) {
    if (m->threads[thread].cluster_arrivals++ > m->threads[thread].cluster_waits)
      wf_end(m, WF_END_MISCOUNT, 0);
    if (op->flags & WF_RELAXED)
      arrive_relaxed(m, &m->cluster->current, thread);
    else
      wf_release_thread(m, &m->cluster->current.to_all, thread);
    wf_add_note(m, WF_LOG_CLUSTER_ARRIVE, thread, (wf_note){0});
  }
  try_cluster(m);
}

wf_threads wf_step_cluster_wait(wf_machine *m, wf_threads threads) {
  WF_EACH_THREAD (thread, threads)
    if (!m->cluster || m->threads[thread].cluster_waits >= m->cluster->ended.count) return threads;
  wf_acquirer from_all = {0}, from_block = {0};
  WF_EACH_THREAD (thread, threads) {
    const cluster_round *round = &m->cluster->ended.at[m->threads[thread].cluster_waits++];
    wf_acquire_thread(m, &from_all, &round->to_all, thread);
    wf_acquire_thread(m, &from_block, &round->to_block[thread / m->stride], thread);
    wf_add_note(m, WF_LOG_CLUSTER_WAIT, thread, (wf_note){0});
  }
  return (wf_threads){0};
}

void wf_retire(wf_machine *m, wf_threads threads) {
  bool logs = m->slice->has_async || m->launch->clustered;
  m->live -= threads.count;
  WF_EACH_THREAD (thread, threads) {
    m->live_lanes[thread / WF_WARP_SIZE] &= ~(1U << thread % WF_WARP_SIZE);
    if (logs) wf_add_note(m, WF_LOG_EXIT, thread, (wf_note){.view = m->views[thread]});
  }
  ++m->progress;
  if (!m->live) return;
  for (uint32_t warp = 0; warp < m->width / WF_WARP_SIZE; ++warp) try_warp(m, warp, false);
  for (uint32_t i = 0; m->barriers && i < m->blocks * WF_BARRIER_IDS; ++i)
    try_complete(m, &m->barriers[i / WF_BARRIER_IDS].ids[i % WF_BARRIER_IDS], i / WF_BARRIER_IDS);
  if (m->cluster) try_cluster(m);
}
