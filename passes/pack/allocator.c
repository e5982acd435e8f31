// Placing each buffer at its lowest free offset reaches the optimum for some order of the buffers, so the
// search is over orders: a few sorted ones, and then seeded changes to the best so far.
#include "pack/allocator.h"

#include "support/math.h"

#include <string.h>

// A trial costs about count^2 steps.
enum { STEP_LIMIT = 1 << 19, TRIALS_PER_PAIR = 12 };

typedef struct search {
  const wf_packing_problem *problem;
  uint32_t *order, *best_order;
  uint32_t *by_offset; // the buffers placed so far, lowest first
  wf_allocation trial, best;
} search;

typedef uint64_t (*rank_function)(const wf_packing_problem *problem, uint32_t buffer);

static bool conflict(const wf_packing_problem *problem, uint32_t a, uint32_t b) {
  return problem->conflicts[((size_t)a * problem->count) + b];
}

static uint64_t first_offset_from(const wf_buffer_shape *request, uint64_t lowest) {
  return lowest + ((request->phase - lowest) & (request->alignment - 1));
}

static uint64_t lowest_free_offset(const search *s, uint32_t buffer, uint32_t placed) {
  const wf_buffer_shape *requests = s->problem->requests, *request = &requests[buffer];
  uint64_t offset = first_offset_from(request, 0);
  for (uint32_t i = 0; i < placed; ++i) {
    uint32_t other = s->by_offset[i];
    uint64_t start = s->trial.offsets[other];
    if (conflict(s->problem, buffer, other) &&
        wf_ranges_overlap(offset, request->size, start, requests[other].size))
      offset = first_offset_from(request, start + requests[other].size);
  }
  return offset;
}

static void place_in_order(search *s) {
  s->trial.total = 0;
  for (uint32_t placed = 0; placed < s->problem->count; ++placed) {
    uint32_t buffer = s->order[placed], at = placed;
    uint64_t offset = lowest_free_offset(s, buffer, placed);
    s->trial.offsets[buffer] = offset;
    s->trial.total = WF_MAX(s->trial.total, offset + s->problem->requests[buffer].size);
    for (; at && s->trial.offsets[s->by_offset[at - 1]] > offset; --at)
      s->by_offset[at] = s->by_offset[at - 1];
    s->by_offset[at] = buffer;
  }
}

// An order that ties becomes the next starting point, which lets the search cross plateaus.
static void try_order(search *s) {
  uint32_t count = s->problem->count;
  place_in_order(s);
  if (s->trial.total <= s->best.total) memcpy(s->best_order, s->order, count * sizeof *s->order);
  if (s->trial.total >= s->best.total) return;
  memcpy(s->best.offsets, s->trial.offsets, count * sizeof *s->trial.offsets);
  s->best.total = s->trial.total;
}

static uint64_t by_size(const wf_packing_problem *problem, uint32_t buffer) {
  return problem->requests[buffer].size;
}

static uint64_t by_alignment(const wf_packing_problem *problem, uint32_t buffer) {
  return problem->requests[buffer].alignment;
}

static uint64_t by_position(const wf_packing_problem *problem, uint32_t buffer) {
  return problem->count - buffer;
}

static void try_highest_first(search *s, rank_function rank) {
  for (uint32_t buffer = 0; buffer < s->problem->count; ++buffer) {
    uint32_t at = buffer;
    for (; at && rank(s->problem, s->order[at - 1]) < rank(s->problem, buffer); --at)
      s->order[at] = s->order[at - 1];
    s->order[at] = buffer;
  }
  try_order(s);
}

static void try_moving(search *s, uint32_t from, uint32_t to) {
  uint32_t *order = s->order, moved = s->best_order[from];
  memcpy(order, s->best_order, s->problem->count * sizeof *order);
  for (; from < to; ++from) order[from] = order[from + 1];
  for (; from > to; --from) order[from] = order[from - 1];
  order[to] = moved;
  try_order(s);
}

// No allocation is smaller than a set of buffers that all conflict. This takes them greedily in the given
// order.
static uint64_t conflicting_bytes(const search *s) {
  uint32_t *members = s->by_offset, count = 0;
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < s->problem->count; ++i) {
    uint32_t met = 0;
    while (met < count && conflict(s->problem, s->order[i], members[met])) ++met;
    if (met < count) continue;
    members[count++] = s->order[i];
    bytes += s->problem->requests[s->order[i]].size;
  }
  return bytes;
}

wf_allocation wf_allocate(wf_arena *arena, const wf_packing_problem *problem) {
  uint32_t count = problem->count;
  search s = {.problem = problem,
              .order = WF_NEW_ARRAY(arena, uint32_t, count),
              .best_order = WF_NEW_ARRAY(arena, uint32_t, count),
              .by_offset = WF_NEW_ARRAY(arena, uint32_t, count),
              .trial = {WF_NEW_ARRAY(arena, uint64_t, count), 0},
              .best = {WF_NEW_ARRAY(arena, uint64_t, count), UINT64_MAX}};
  try_highest_first(&s, by_position);
  if (count < 2) return s.best;
  try_highest_first(&s, by_size);
  const uint64_t least = conflicting_bytes(&s);
  try_highest_first(&s, by_alignment);
  uint64_t pairs = (uint64_t)count * count, trials = WF_MIN(TRIALS_PER_PAIR * pairs, STEP_LIMIT / pairs);
  for (uint64_t trial = 0; trial < trials && s.best.total > least; ++trial)
    try_moving(&s, (uint32_t)(wf_mix2(trial, 0) % count), (uint32_t)(wf_mix2(trial, 1) % count));
  return s.best;
}

wf_allocation wf_allocate_in_order(wf_arena *arena, const wf_buffer_shape *requests, uint32_t count) {
  wf_allocation allocation = {WF_NEW_ARRAY(arena, uint64_t, count), 0};
  for (uint32_t i = 0; i < count; ++i) {
    allocation.offsets[i] = first_offset_from(&requests[i], allocation.total);
    allocation.total = allocation.offsets[i] + requests[i].size;
  }
  return allocation;
}

const char *wf_allocation_fault(wf_arena *arena, const wf_packing_problem *problem,
                                const wf_allocation *allocation) {
  const wf_buffer_shape *requests = problem->requests;
  const uint64_t *offsets = allocation->offsets;
  for (uint32_t a = 0; a < problem->count; ++a) {
    if (offsets[a] % requests[a].alignment != requests[a].phase)
      return wf_format(arena, "buffer %u is misaligned", a);
    if (offsets[a] + requests[a].size > allocation->total)
      return wf_format(arena, "buffer %u ends past the total", a);
    for (uint32_t b = 0; b < a; ++b)
      if (conflict(problem, a, b) &&
          wf_ranges_overlap(offsets[a], requests[a].size, offsets[b], requests[b].size))
        return wf_format(arena, "buffers %u and %u overlap while both are live", b, a);
  }
  return NULL;
}
