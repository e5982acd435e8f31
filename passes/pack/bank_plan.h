// What must be known of a kernel to choose its variables' maps. It outlives the kernel's analysis.
#ifndef WF_PACK_BANK_PLAN_H
#define WF_PACK_BANK_PLAN_H

#include "pack/bank_choice.h"
#include "pack/pool_plan.h"
#include "pack/variables.h"

typedef struct wf_bank_variable {
  LLVMValueRef global;
  const char *name;
  uint32_t size, alignment;
  uint32_t element, row; // bytes of the last two subscripts' steps, or zero
  wf_bank_traffic traffic;
  // Packing overlays it with the other variables that have the same `frame`. Together they span `frame_size`
  // bytes, in which it lies at `start`.
  uint32_t frame, frame_size, start;
  bool fills_lines; // see wf_bank_problem
  bool may_realign; // to a vector, with no effect on the kernel's size or on another kernel
} wf_bank_variable;

typedef struct wf_bank_plan {
  LLVMValueRef kernel;
  WF_VEC(wf_bank_variable) variables; // the static ones; none if the kernel has no conflict
  wf_bank_variable dynamic;           // has no requests if there is none
  double kernel_passes;
  uint32_t static_bytes; // at most
  uint32_t room;         // what may be added to them
  unsigned
      max_registers;     // of a thread, if launches in the file need a limit that the kernel lacks; else zero
  bool has_large_blocks; // see wf_bank_problem
  bool is_packed;
  const char *obstacle; // why nothing may be remapped, or null
} wf_bank_plan;

// `pool` has size zero for a kernel that is not packed. `may_grow` says what the user's options allow.
wf_bank_plan wf_plan_banks(wf_arena *arena, const wf_usage *usage, const wf_kernel_traffic *traffic,
                           const wf_pool *pool, bool may_grow);

// It has no variable yet, and allows no map.
wf_bank_problem wf_empty_problem(const wf_bank_plan *plan);
void wf_add_to_problem(wf_arena *arena, wf_bank_problem *problem, const wf_bank_variable *variable);

// The unused bytes before a padded variable, and its whole size.
uint32_t wf_padded_margin(const wf_bank_plan *plan, const wf_bank_variable *variable, const wf_bank_map *map);
uint32_t wf_padded_size(const wf_bank_plan *plan, const wf_bank_variable *variable, const wf_bank_map *map);

#endif
