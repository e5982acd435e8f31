// Offsets for a kernel's static variables: as the compiler would place them, and packed.
#ifndef WF_PACK_ARRANGEMENT_H
#define WF_PACK_ARRANGEMENT_H

#include "pack/allocator.h"
#include "pack/variables.h"

typedef struct wf_arrangement {
  uint64_t *offsets; // by variable
  uint64_t bytes;    // with the padding before dynamic memory
  uint64_t alignment;
  const char *fault; // what the check of the allocation found, or null
} wf_arrangement;

wf_arrangement wf_arrange_as_declared(wf_arena *arena, const wf_usage *usage);
// Each variable keeps the alignment that its accesses had in `declared`, and so does dynamic memory.
wf_arrangement wf_arrange_packed(wf_arena *arena, const wf_usage *usage, const wf_arrangement *declared,
                                 const bool *conflicts);
bool wf_share_bytes(const wf_usage *usage, const wf_arrangement *arrangement, uint32_t a, uint32_t b);
bool wf_has_dynamic_memory(const wf_program *program);

#endif
