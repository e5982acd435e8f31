// Checks the allocator on seeded random lifetimes, against a byte-by-byte replay that shares none of its
// code, and prints its distance from the peak of the live bytes.
//   allocator_property [PROBLEMS]
#include "pack/allocator.h"
#include "support/math.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUFFERS = 16, STEPS = 24, MAX_SIZE = 4096, MAX_TOTAL = MAX_BUFFERS * (MAX_SIZE + 1024) };

typedef struct sample {
  wf_buffer_shape requests[MAX_BUFFERS];
  uint32_t live[MAX_BUFFERS]; // a bit for each step
  bool conflicts[MAX_BUFFERS * MAX_BUFFERS];
  wf_packing_problem problem;
} sample;

static uint32_t below(uint64_t *state, uint32_t limit) { return (uint32_t)(wf_mix(++*state) % limit); }

static uint32_t random_span(uint64_t *state) {
  uint32_t begin = below(state, STEPS);
  return (uint32_t)(wf_low_mask(1 + below(state, STEPS - begin)) << begin);
}

static void make_sample(sample *s, uint64_t seed) {
  uint64_t state = wf_mix(seed);
  uint32_t count = 1 + below(&state, MAX_BUFFERS);
  for (uint32_t i = 0; i < count; ++i) {
    uint64_t alignment = 1ULL << (below(&state, 8) ? below(&state, 5) : 7 + below(&state, 4));
    uint64_t phase = alignment == 1024 ? 128ULL * below(&state, 8) : 0;
    s->requests[i] = (wf_buffer_shape){1 + below(&state, MAX_SIZE), alignment, phase};
    s->live[i] = random_span(&state);
    if (!below(&state, 4)) s->live[i] |= random_span(&state);
  }
  for (uint32_t a = 0; a < count; ++a)
    for (uint32_t b = 0; b < count; ++b) s->conflicts[(a * count) + b] = a != b && (s->live[a] & s->live[b]);
  s->problem = (wf_packing_problem){s->requests, count, s->conflicts};
}

static uint64_t peak_live_bytes(const sample *s) {
  uint64_t peak = 0;
  for (uint32_t step = 0; step < STEPS; ++step) {
    uint64_t live = 0;
    for (uint32_t i = 0; i < s->problem.count; ++i) live += (s->live[i] >> step & 1) * s->requests[i].size;
    peak = WF_MAX(peak, live);
  }
  return peak;
}

static const char *replay(wf_arena *arena, const sample *s, const wf_allocation *allocation) {
  if (allocation->total > MAX_TOTAL) return "the total is absurd";
  uint32_t *busy = WF_NEW_ARRAY(arena, uint32_t, allocation->total);
  uint64_t top = 0;
  for (uint32_t i = 0; i < s->problem.count; ++i) {
    uint64_t begin = allocation->offsets[i], end = begin + s->requests[i].size;
    if (begin % s->requests[i].alignment != s->requests[i].phase) return "a buffer is misaligned";
    if (end > allocation->total) return "a buffer ends past the total";
    for (uint64_t byte = begin; byte < end; ++byte) {
      if (busy[byte] & s->live[i]) return "two live buffers share a byte";
      busy[byte] |= s->live[i];
    }
    top = WF_MAX(top, end);
  }
  return top == allocation->total ? NULL : "the total is not the largest end";
}

// The plugin's own check must agree with the replay on an allocation that has been tampered with.
static bool check_agrees(wf_arena *arena, const sample *s, wf_allocation allocation, uint64_t seed) {
  uint64_t *offset = &allocation.offsets[below(&seed, s->problem.count)];
  *offset = below(&seed, 2) ? *offset + 1 : allocation.offsets[below(&seed, s->problem.count)];
  const char *truth = replay(arena, s, &allocation);
  bool broken = truth && strcmp(truth, "the total is not the largest end") != 0;
  return broken == (wf_allocation_fault(arena, &s->problem, &allocation) != NULL);
}

static const char *try_sample(wf_arena *arena, uint64_t seed, double *ratio) {
  sample s;
  make_sample(&s, seed);
  wf_allocation allocation = wf_allocate(arena, &s.problem), again = wf_allocate(arena, &s.problem);
  *ratio = (double)allocation.total / (double)peak_live_bytes(&s);
  const char *fault = replay(arena, &s, &allocation);
  if (fault) return fault;
  if (wf_allocation_fault(arena, &s.problem, &allocation)) return "the check rejects a right allocation";
  if (memcmp(allocation.offsets, again.offsets, s.problem.count * sizeof *again.offsets) != 0)
    return "two runs differ";
  if (allocation.total > wf_allocate_in_order(arena, s.requests, s.problem.count).total)
    return "packing is worse than not packing";
  return check_agrees(arena, &s, again, seed) ? NULL : "the check misjudges a changed allocation";
}

int main(int argc, char **argv) {
  const long problems = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
  double sum = 0, worst = 0;
  for (long seed = 0; seed < problems; ++seed) {
    wf_arena arena = {0};
    double ratio = 0;
    const char *fault = try_sample(&arena, (uint64_t)seed, &ratio);
    if (fault) printf("seed %ld: %s\n", seed, fault);
    wf_arena_free(&arena);
    if (fault) return 1;
    sum += ratio;
    worst = WF_MAX(worst, ratio);
  }
  double mean = sum / (double)problems;
  printf("total over peak live bytes, %ld problems: mean %.4f, worst %.4f\n", problems, mean, worst);
  return mean < 1.02 ? 0 : 1;
}
