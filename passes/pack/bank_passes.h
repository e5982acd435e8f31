// How many passes through the banks one instruction of one warp needs.
#ifndef WF_PACK_BANK_PASSES_H
#define WF_PACK_BANK_PASSES_H

#include "support/hardware.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct wf_warp_access {
  uint32_t lanes; // a bit for each that takes part
  uint32_t bytes; // of each lane: a power of two, up to a vector
  uint32_t offsets[WF_WARP_SIZE];
} wf_warp_access;

// By pass and bank: one more than the first lane that it serves, or zero.
typedef struct wf_bank_grid {
  uint8_t lane[WF_WARP_SIZE][WF_BANKS];
} wf_bank_grid;

typedef struct wf_passes {
  unsigned taken;
  unsigned least; // with no conflict
} wf_passes;

// `grid` may be null, and must otherwise be zeroed.
wf_passes wf_count_passes(const wf_warp_access *access, wf_bank_grid *grid);

// The n of an n-way conflict.
static inline unsigned wf_conflict_degree(wf_passes passes) {
  return (passes.taken + passes.least - 1) / passes.least;
}

// One access as declared and as remapped, for the report.
typedef struct wf_bank_picture {
  wf_bank_grid before, after;
  unsigned passes_before, passes_after;
  unsigned bytes_before, bytes_after; // of each lane
  bool is_applied;
} wf_bank_picture;

#endif
