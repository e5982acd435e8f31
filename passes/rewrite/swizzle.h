// Sends every access to a variable through a map of its offsets.
#ifndef WF_REWRITE_SWIZZLE_H
#define WF_REWRITE_SWIZZLE_H

#include "pack/bank_map.h"
#include "pack/bank_uses.h"

// What becomes of one variable.
typedef struct wf_remapping {
  wf_bank_map map;
  uint32_t start;     // the offset that the map takes the variable's first byte to have
  uint32_t alignment; // zero to keep it
  uint32_t margin;    // unused bytes before a padded variable
  uint32_t size;      // of a padded variable, margins included
} wf_remapping;

// `uses` is what wf_gather_uses found in `kernel`, and `remappings` is parallel to its variables. Those with
// one leader must have one map, which must be WF_BANKS_AS_DECLARED if any has an obstacle.
void wf_remap_variables(wf_arena *arena, LLVMValueRef kernel, const wf_uses *uses,
                        const wf_remapping *remappings);

// As `__maxnreg__` does.
void wf_limit_registers(wf_arena *arena, LLVMValueRef kernel, unsigned registers);

#endif
