// Gives buffers offsets in one pool, so that no two that conflict overlap. It knows nothing of IR.
#ifndef WF_PACK_ALLOCATOR_H
#define WF_PACK_ALLOCATOR_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

// A buffer's offset must equal `phase` modulo `alignment`, which is a power of two.
typedef struct wf_buffer_shape {
  uint64_t size, alignment, phase;
} wf_buffer_shape;

typedef struct wf_packing_problem {
  const wf_buffer_shape *requests;
  uint32_t count;
  const bool *conflicts; // count by count, symmetric
} wf_packing_problem;

typedef struct wf_allocation {
  uint64_t *offsets;
  uint64_t total; // the largest end offset
} wf_allocation;

// The smallest allocation found within a fixed number of steps.
wf_allocation wf_allocate(wf_arena *arena, const wf_packing_problem *problem);
// One buffer after another in the order given, as ptxas places variables.
wf_allocation wf_allocate_in_order(wf_arena *arena, const wf_buffer_shape *requests, uint32_t count);
// What is wrong with an allocation, or null.
const char *wf_allocation_fault(wf_arena *arena, const wf_packing_problem *problem,
                                const wf_allocation *allocation);

static inline bool wf_ranges_overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size) {
  return a_size && b_size && a < b + b_size && b < a + a_size;
}

#endif
