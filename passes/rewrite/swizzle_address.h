// Builds the address that an access has under a map.
#ifndef WF_REWRITE_SWIZZLE_ADDRESS_H
#define WF_REWRITE_SWIZZLE_ADDRESS_H

#include "bridge/loops.h"
#include "pack/bank_map.h"
#include "support/map.h"

#include <llvm-c/Types.h>

// Where the map's offset zero lies, and the offset that the variable itself has from there.
typedef struct wf_mapped_origin {
  LLVMValueRef base;
  uint32_t start;
} wf_mapped_origin;

typedef struct wf_address_builder {
  wf_arena *arena;
  LLVMBuilderRef builder;
  LLVMModuleRef module;
  wf_loops *loops;
  const wf_map *owners;     // see wf_uses
  wf_map origins;           // of each variable: a wf_mapped_origin
  wf_map shadows, counters; // private
} wf_address_builder;

// The new instructions go before `access`, which must be no wider than the map's grain.
LLVMValueRef wf_build_mapped_address(wf_address_builder *self, const wf_bank_map *map, LLVMValueRef access,
                                     LLVMValueRef pointer);

#endif
