// Chooses the map under which a sample of requests needs the fewest passes.
#ifndef WF_PACK_BANK_CHOICE_H
#define WF_PACK_BANK_CHOICE_H

#include "pack/bank_map.h"
#include "pack/bank_traffic.h"

// Variables that must share one map, or a single one.
typedef struct wf_bank_problem {
  WF_VEC(wf_bank_request) requests;
  WF_VEC(uint32_t) strides; // of the declared subscripts, outermost first
  uint32_t size;            // of the smallest
  unsigned grain;           // that the map must have
  unsigned alignment;       // that the compiler will know
  bool may_swizzle, may_align;
  // An SM holds at most three, so a few more registers for addresses may cost it a third of its threads or
  // more.
  bool has_large_blocks;
  bool is_typed; // the user changes the declaration, which costs no arithmetic
  // Each starts and ends at a multiple of 128 bytes. A swizzle stays within those, and so does an overrun,
  // since memory is allocated in them.
  bool fills_lines;
  // Whether there is room for a padding. Null if there is none.
  bool (*has_room)(const struct wf_bank_problem *problem, const wf_bank_map *padding);
  const void *context;
  double kernel_passes;
} wf_bank_problem;

// WF_BANKS_AS_DECLARED if no map is a clear gain.
wf_bank_map wf_choose_bank_map(const wf_bank_problem *problem);

// The weighted passes of all requests. `map` may be WF_BANKS_AS_DECLARED.
double wf_passes_under(const wf_bank_problem *problem, const wf_bank_map *map);

// The request that the map helps most, and its banks before and after.
typedef struct wf_bank_example {
  wf_place place;
  unsigned degree_before, degree_after;
  wf_bank_picture picture;
} wf_bank_example;

wf_bank_example wf_example_of(const wf_bank_problem *problem, const wf_bank_map *map);

#endif
