// A program as a graph of the steps that lifetimes depend on, and sets of those steps.
#ifndef WF_PACK_TIMELINE_H
#define WF_PACK_TIMELINE_H

#include "ir/program.h"

// The start of a block, or an access or a synchronisation operation in it.
typedef struct wf_step {
  const wf_block *block;
  const wf_op *op; // null for the start
} wf_step;

typedef struct wf_timeline {
  wf_arena *arena;
  const wf_program *program;
  WF_VEC(wf_step) steps; // in the program's order
  uint32_t *block_start; // by block, and then the number of steps
  uint32_t *step_of;     // by operation
  uint32_t *work;
  uint64_t effort; // steps visited so far
} wf_timeline;

// A set of steps is an array with a flag for each.
typedef bool *wf_steps;

typedef enum wf_direction { WF_FORWARD, WF_BACKWARD } wf_direction;

wf_timeline wf_timeline_of(wf_arena *arena, const wf_program *program);
wf_steps wf_no_steps(wf_timeline *timeline);
void wf_add_steps(const wf_timeline *timeline, wf_steps to, const bool *added);
// The seeds and all steps that paths from them lead to. A path ends at a step of `stops`, which may be null,
// unless it starts there.
wf_steps wf_flood(wf_timeline *timeline, const bool *seeds, wf_direction direction, const bool *stops);

uint32_t wf_neighbour_count(const wf_timeline *timeline, uint32_t step, wf_direction direction);
uint32_t wf_neighbour(const wf_timeline *timeline, uint32_t step, wf_direction direction, uint32_t index);

#endif
